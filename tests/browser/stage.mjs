// A server with a shop and some people, and tabs that are signed in as them.
// DENGON_TEST_BROWSER=firefox changes the browser, and DENGON_TEST_HTTP2=1 puts a proxy before the server.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { mutation } from "../../benches/harness/client.mjs";
import { Server } from "../../benches/harness/server.mjs";
import { restoreBody, revealBodies } from "./bodies.mjs";
import { launchFirefox } from "./firefox.mjs";
import { launchChromium } from "./harness.mjs";
import { serveHost } from "./host.mjs";
import { startProxy } from "./proxy.mjs";

const BROWSER = process.env.DENGON_TEST_BROWSER || "chromium";
assert.match(BROWSER, /^(chromium|firefox)$/, "DENGON_TEST_BROWSER is chromium or firefox");
export const FIREFOX = BROWSER === "firefox";
export const HTTP2 = process.env.DENGON_TEST_HTTP2 === "1";

/** Firefox reports a server that is away as it does an uncaught error. */
const UNREACHABLE =
  /Reason: CORS request did not succeed|can’t establish a connection|connection to \S+ was interrupted/;

export const server = new Server();
let browser;
let proxy;

/** The origin at which browsers reach the server. */
export const address = () => proxy?.origin ?? server.url;

/** A page that loads the widget. Its `origin` belongs in DENGON_ALLOWED_ORIGINS. */
export const hostPage = () => serveHost(() => `${address()}/web/widget.js`);

/** Call it once in a test file. */
export function useStage(settings = async () => ({}), { notifications = false } = {}) {
  before(async () => {
    server.prepare();
    Object.assign(server.settings, await settings());
    await server.launch();
    // So that a restart comes back on the same port.
    server.settings.DENGON_LISTEN = new URL(server.url).host;
    if (HTTP2) {
      proxy = await startProxy(server.url);
      // Each has to know the other's address.
      server.settings.DENGON_PUBLIC_URL = proxy.origin;
      await server.kill();
      await server.launch();
    }
    // A profile's own leave to ignore the certificate does not reach Chromium's service workers.
    const args = HTTP2 ? ["--ignore-certificate-errors"] : [];
    browser = await (FIREFOX ? launchFirefox() : launchChromium({ args, notifications }));
  });
  after(async () => {
    await browser?.close();
    await proxy?.stop();
    await server.stop();
  });
}

export async function mutate(caller, name, input, selection) {
  const client = caller ? server.user(caller) : server.backend();
  return (await client.graphql(mutation(name, selection), { input }))[name];
}

export async function say(user, conversationId, body, content) {
  const input = { conversationId, clientMessageId: randomUUID(), content: { body, ...content } };
  return (await mutate(user, "send", input, "message { id }")).message.id;
}

export async function read(user, id, selection) {
  return (await server.user(user).graphql(`{ conversation(id: "${id}") { ${selection} } }`)).conversation;
}

export const opened = async (...request) => (await mutate(...request, "conversation { id }")).conversation.id;

/** New people each time, with a DM and a group of Alice and Bob, and her inquiry to a supervised shop. */
export async function cast() {
  const own = (name) => `${name.toLowerCase()}-${randomUUID().slice(0, 8)}`;
  const users = ["Alice", "Bob", "Marek", "Akira", "Sonja"].map((name) => ({ id: own(name), name }));
  await mutate(null, "upsertUsers", { users });
  const [alice, bob, manager, agent, support] = users.map(({ id }) => id);
  const [shop, team] = [own("shop"), own("team")];
  await mutate(null, "upsertInbox", {
    id: team,
    kind: "TEAM",
    name: "Help Desk",
    members: [{ userId: support, role: "AGENT" }],
  });
  const members = [
    { userId: manager, role: "MANAGER" },
    { userId: agent, role: "AGENT" },
  ];
  await mutate(null, "upsertInbox", { id: shop, kind: "SHOP", name: "Corner Shop", supervisorId: team, members });
  const direct = await opened(alice, "openDirect", { userId: bob });
  const group = await opened(bob, "createGroup", { key: "choir", title: "Choir", memberIds: [alice] });
  const inquiry = await opened(alice, "openInquiry", {
    inboxId: shop,
    clientMessageId: "1",
    content: { body: "Do you ship abroad?" },
  });
  return { alice, bob, manager, agent, support, shop, team, direct, group, inquiry };
}

/** Runs in the page: it lets a test hide the tab, and swallow the stream's events. */
function instrument() {
  Object.defineProperty(document, "hidden", { get: () => Boolean(window.isHidden) });
  const real = window.fetch;
  window.fetch = async (url, options) => {
    const response = await real(url, options);
    if (options?.headers?.accept !== "text/event-stream") return response;
    const transform = (chunk, out) => out.enqueue(window.muted ? new TextEncoder().encode(":\n\n") : chunk);
    return new Response(response.body.pipeThrough(new TransformStream({ transform })));
  };
}

export const setHidden = (page, hidden) =>
  page.evaluate((hidden) => {
    window.isHidden = hidden;
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

/** Behind the proxy, a page or script of the server's that comes by another protocol is a problem. */
async function checkProtocol(response, problems) {
  const { origin, pathname } = new URL(response.url());
  if (![address(), server.url].includes(origin) || !/^\/($|web\/)/.test(pathname) || !response.ok()) return;
  // It cannot be asked once its tab has closed.
  const version = await response.httpVersion().catch(() => null);
  if (version && !/^(h2|HTTP\/2)/.test(version)) problems.push(`${origin}${pathname} came over ${version}`);
}

/**
 * A browser profile that reaches loopback alone. An uncaught error or a breach of the page's policy fails the test.
 * It accepts every dialog, unless `dialogs` is false. The other options are Playwright's.
 */
export async function profile(t, { dialogs = true, ...options } = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    ignoreHTTPSErrors: HTTP2,
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const problems = [];
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  context.on("weberror", (error) => UNREACHABLE.test(error.error().message) || problems.push(error.error().stack));
  context.on("console", (message) => message.text().includes("Content Security") && problems.push(message.text()));
  if (HTTP2) context.on("response", (response) => checkProtocol(response, problems));
  if (dialogs) context.on("dialog", (dialog) => dialog.accept());
  const body =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="gold"/></svg>';
  await context.route(
    ({ hostname, protocol }) => protocol.startsWith("http") && hostname !== "127.0.0.1",
    (route) => route.fulfill({ contentType: "image/svg+xml", body }),
  );
  if (FIREFOX) await revealBodies(context);
  await context.addInitScript(instrument);
  return context;
}

export async function visit(context, user, route = {}) {
  const page = await context.newPage();
  await page.goto(`${address()}/#${new URLSearchParams({ token: server.user(user).token, ...route })}`);
  return page;
}

/** Lets `handle` answer the requests whose body holds `text`. */
export async function intercept(target, text, handle) {
  const context = target.context?.() ?? target;
  await target.route("**/graphql", async (route) => {
    try {
      await (route.request().postData()?.includes(text) ? handle(route) : route.fallback());
    } catch (error) {
      // Screens ask again by themselves, so a test can end with a request in hand, which is then beyond answering.
      if (!context.isClosed()) throw error;
    }
  });
  // The handler that is added last runs first.
  if (FIREFOX) await target.route("**/graphql", restoreBody);
}

export const composer = (page) => page.getByRole("textbox", { name: "Message" });
export const inLog = (page, text) => page.getByRole("log").getByText(text);
export const click = (page, name) => page.getByRole("button", { name, exact: true }).click();

export async function write(page, text) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** Repeats `probe` until it gives `expected`. */
export async function becomes(probe, expected) {
  for (const deadline = Date.now() + 20_000; ; await sleep(50)) {
    try {
      return assert.deepEqual(await probe(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A PNG, drawn by the browser. Not a screenshot: in Firefox that adds a style which the page's policy refuses. */
export async function photo(page) {
  const url = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 300, height: 200 });
    Object.assign(canvas.getContext("2d"), { fillStyle: "teal" }).fillRect(0, 0, 300, 200);
    return canvas.toDataURL();
  });
  return { name: "photo.png", mimeType: "image/png", buffer: Buffer.from(url.split(",")[1], "base64") };
}
