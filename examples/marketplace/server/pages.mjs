// The pages. Nothing that a user typed is put into them here.

import { LISTING, mayClose, maySee, orders, SHOP } from "./records.mjs";

/** @import { Account, Order } from "./records.mjs" */

/**
 * @param {string} title
 * @param {string} body
 */
const page = (title, body) => `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
  <title>${title}</title>
  <style>body { max-width: 40em; margin: 2em auto; padding: 0 1em; font: 16px/1.6 system-ui } img { display: block; max-width: 240px }</style>
  <nav><a href="/">Marketplace</a> · <a href="/messages">Messages</a></nav><main><h1>${title}</h1>${body}</main>`;

/**
 * @param {string} path
 * @param {string} label
 */
const button = (path, label) => `<form method="post" action="${path}"><p><button>${label}</button></form>`;

/**
 * @param {string} problem
 * @param {string} next The path of one of these pages, to go on to.
 */
export const login = (problem, next) =>
  page(
    "Sign in",
    `<p>${problem || "Use buyer, seller or neighbour, with the password demo."}</p>
  <form method="post" action="/login"><input type="hidden" name="next" value="${next}">
  <label>Account <input name="id"></label>
  <label>Password <input name="password" type="password"></label> <button>Sign in</button></form>`,
  );

/** @param {Account} account */
export function home(account) {
  const { name, role } = account;
  const item = (/** @type {Order} */ order) =>
    `<li><a href="/orders/${order.id}">Order ${order.id}</a>${role && order.asked ? ": the buyer has a question" : ""}`;
  const shop = role ? '<a href="/dashboard">Open the inbox</a>' : button("/orders", "Buy a teapot");
  const used = account === LISTING.seller ? "" : button("/orders/used", "Buy a used bicycle");
  return page(
    name,
    `${shop}${used}<ul>${[...orders.values()]
      .filter((order) => maySee(account, order))
      .map(item)
      .join("")}</ul>`,
  );
}

/**
 * `inbox` and `key` find an inquiry of the viewer's own, so staff are given the buyer's by its id. An arranged chat
 * goes by its id for both.
 * @param {Order} order
 * @param {Account} viewer
 * @param {string} dengon
 */
export function order(order, viewer, dengon) {
  const { id, buyerId, sellerId, conversationId = "", closed } = order;
  const chat =
    viewer.id === buyerId && !sellerId ? `inbox="${SHOP.id}" key="${id}"` : `conversation="${conversationId}"`;
  const action = mayClose(viewer, order) && !closed ? button(`/orders/${id}/close`, "Close the order") : "";
  return page(
    `Order ${id}`,
    `${action}<dengon-chat ${chat}></dengon-chat>
  <script type="module" src="/dist/order.js"></script><script type="module" src="${dengon}/web/widget.js"></script>`,
  );
}

export const messages = () =>
  page(
    "Messages",
    `<label>Conversation <select></select></label><ol role="log"></ol><ul aria-label="Not sent yet"></ul>
  <form><label>Message <input name="body" required autocomplete="off"></label> <button>Send</button></form>
  <p id="problem" role="alert"></p><script type="module" src="/dist/messages.js"></script>`,
  );

export const missing = () => page("Not found", "<p>There is no such page.</p>");
