// The marketplace's own login and pages.

import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import * as pages from "./pages.mjs";
import { FORWARDED, forward } from "./proxy.mjs";
import { ACCOUNTS, addOrder, LISTING, mayClose, maySee, orders } from "./records.mjs";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

const WORKING_DAY_SECONDS = 8 * 3600;

/**
 * Where signing in may lead: a page of ours, never an address that a link made up.
 * @param {string | null} path
 */
const destination = (path) => (path && /^\/(orders\/\d+|messages|dashboard)$/.test(path) ? path : "/");

/**
 * @param {import("./chat.mjs").Chat} chat
 * @param {Map<string, import("./hooks.mjs").Hook>} hooks
 * @param {string} origin
 * @returns {(request: IncomingMessage, response: ServerResponse) => Promise<unknown>}
 */
export function routes(chat, hooks, origin) {
  /** @type {Map<string, import("./records.mjs").Account>} */
  const sessions = new Map();

  return async (request, response) => {
    const [path = "/"] = (request.url ?? "/").split("?");
    const route = `${request.method} ${path}`;
    const go = (/** @type {string} */ location) => response.writeHead(303, { location }).end();
    const show = (/** @type {string} */ body, type = "text/html", status = 200) =>
      response.writeHead(status, { "content-type": `${type}; charset=utf-8`, "cache-control": "no-store" }).end(body);

    if (FORWARDED.test(path)) return forward(chat.url, request, response);
    const hook = hooks.get(path);
    if (hook) return response.writeHead(await hook(await text(request), request.headers)).end();
    if (route === "POST /login") {
      const form = new URLSearchParams(await text(request));
      const account = ACCOUNTS.find(({ id, password }) => id === form.get("id") && password === form.get("password"));
      const next = destination(form.get("next"));
      if (!account) return show(pages.login("That account or password is wrong.", next));
      const session = randomUUID();
      sessions.set(session, account);
      response.setHeader("set-cookie", `marketplace=${session}; HttpOnly; SameSite=Lax; Path=/`);
      return go(next);
    }

    const account = sessions.get(request.headers.cookie?.match(/\bmarketplace=([\w-]+)/)?.[1] ?? "");
    // The one place where the marketplace's login becomes dengon's.
    if (route === "GET /chat-token")
      return account ? show(chat.tokenFor(account), "text/plain") : response.writeHead(401).end();
    if (!account) return show(pages.login("", destination(path)));
    if (route === "GET /login") return go("/");
    if (route === "GET /dashboard") return go(`${chat.url}/#token=${chat.tokenFor(account, WORKING_DAY_SECONDS)}`);
    if (route === "GET /") return show(pages.home(account));
    if (route === "GET /messages") return show(pages.messages());
    if (/^GET \/dist\/\w+\.js$/.test(route))
      return show(await readFile(new URL(`..${path}`, import.meta.url), "utf8"), "text/javascript");
    if (route === "POST /orders") {
      const order = addOrder({ buyerId: account.id });
      order.conversationId = await chat.confirm(order, account);
      return go(`/orders/${order.id}`);
    }
    if (route === "POST /orders/used" && account !== LISTING.seller) {
      const order = addOrder({ buyerId: account.id, sellerId: LISTING.seller.id });
      order.conversationId = await chat.arrange(order, account, `${origin}/orders/${order.id}`);
      return go(`/orders/${order.id}`);
    }
    const order = orders.get(path.split("/")[2] ?? "");
    if (order && route === `POST /orders/${order.id}/close` && mayClose(account, order)) {
      await chat.close(order);
      order.closed = true;
      return go(`/orders/${order.id}`);
    }
    if (order && route === `GET /orders/${order.id}` && maySee(account, order))
      return show(pages.order(order, account, chat.url));
    return show(pages.missing(), "text/html", 404);
  };
}
