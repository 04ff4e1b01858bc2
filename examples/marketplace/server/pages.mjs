// The pages. Nothing that a user typed is put into them here.

import { maySee, orders, SHOP } from "./records.mjs";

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
 * @param {string} problem
 * @param {string} next The path of one of these pages, to go on to.
 */
export const login = (problem, next) =>
  page(
    "Sign in",
    `<p>${problem || "Use buyer or seller, with the password demo."}</p>
  <form method="post" action="/login"><input type="hidden" name="next" value="${next}">
  <label>Account <input name="id"></label>
  <label>Password <input name="password" type="password"></label> <button>Sign in</button></form>`,
  );

/** @param {Account} account */
export function home(account) {
  const { name, role } = account;
  const item = (/** @type {Order} */ order) =>
    `<li><a href="/orders/${order.id}">Order ${order.id}</a>${role && order.asked ? ": the buyer has a question" : ""}`;
  const action = role
    ? '<a href="/dashboard">Open the inbox</a>'
    : '<form method="post" action="/orders"><button>Buy a teapot</button></form>';
  return page(
    name,
    `${action}<ul>${[...orders.values()]
      .filter((order) => maySee(account, order))
      .map(item)
      .join("")}</ul>`,
  );
}

/**
 * `inbox` and `key` find an inquiry of the viewer's own, so staff are given the buyer's by its id.
 * @param {Order} order
 * @param {Account} viewer
 * @param {string} dengon
 */
export const order = ({ id, buyerId, conversationId = "" }, viewer, dengon) =>
  page(
    `Order ${id}`,
    `<dengon-chat ${viewer.id === buyerId ? `inbox="${SHOP.id}" key="${id}"` : `conversation="${conversationId}"`}></dengon-chat>
  <script type="module" src="/dist/order.js"></script><script type="module" src="${dengon}/web/widget.js"></script>`,
  );

export const messages = () =>
  page(
    "Messages",
    `<label>Conversation <select></select></label><ol role="log"></ol><ul aria-label="Not sent yet"></ul>
  <form><label>Message <input name="body" required autocomplete="off"></label> <button>Send</button></form>
  <p id="problem" role="alert"></p><script type="module" src="/dist/messages.js"></script>`,
  );

export const missing = () => page("Not found", "<p>There is no such page.</p>");
