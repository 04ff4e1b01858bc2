// What the marketplace knows by itself. A real one has a database, and keeps only hashes of passwords.

/** @typedef {{ id: string, name: string, password: string, role?: "MANAGER" | "AGENT" }} Account */
/** @typedef {{ id: string, buyerId: string, asked: boolean, conversationId?: string }} Order */

export const SHOP = { id: "teapots", name: "Sample Teapot Shop" };
export const BOT = { id: "night-bot", name: "Night bot", bot: true };

/** @type {Account[]} */
export const ACCOUNTS = [
  { id: "buyer", name: "Sample Buyer", password: "demo" },
  { id: "seller", name: "Sample Seller", password: "demo", role: "MANAGER" },
];

/** @type {Map<string, Order>} */
export const orders = new Map();

/**
 * @param {Account} account
 * @param {Order} order
 */
export const maySee = ({ id, role }, { buyerId }) => Boolean(role) || id === buyerId;
