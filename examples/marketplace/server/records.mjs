// What the marketplace knows by itself. A real one has a database, and keeps only hashes of passwords.

/** @typedef {{ id: string, name: string, password: string, role?: "MANAGER" | "AGENT" }} Account */
/**
 * @typedef {object} Order
 * @property {string} id
 * @property {string} buyerId
 * @property {string} [sellerId] A private seller. Without one, the order is the shop's.
 * @property {string} [conversationId]
 * @property {boolean} [asked]
 * @property {boolean} [closed]
 */

export const SHOP = { id: "teapots", name: "Sample Teapot Shop" };
export const BOT = { id: "night-bot", name: "Night bot", bot: true };
export const NEIGHBOUR = { id: "neighbour", name: "Sample Neighbour", password: "demo" };
export const LISTING = { title: "Used bicycle", price: "¥9,000", seller: NEIGHBOUR };

/** @type {Account[]} */
export const ACCOUNTS = [
  { id: "buyer", name: "Sample Buyer", password: "demo" },
  { id: "seller", name: "Sample Seller", password: "demo", role: "MANAGER" },
  NEIGHBOUR,
];

/** @type {Map<string, Order>} */
export const orders = new Map();

/** @param {Omit<Order, "id">} details */
export function addOrder(details) {
  const order = { id: String(1001 + orders.size), ...details };
  orders.set(order.id, order);
  return order;
}

/**
 * @param {Account} account
 * @param {Order} order
 */
export const maySee = ({ id, role }, { buyerId, sellerId }) =>
  id === buyerId || (sellerId ? id === sellerId : Boolean(role));

/**
 * The buyer alone, so that a seller cannot end the chat before handing anything over.
 * @param {Account} account
 * @param {Order} order
 */
export const mayClose = ({ id }, { buyerId, sellerId }) => Boolean(sellerId) && id === buyerId;
