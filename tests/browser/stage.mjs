// A server with a shop and some people, and tabs that are signed in as them.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { mutation } from "../../benches/harness/client.mjs";
import { Server } from "../../benches/harness/server.mjs";
import { launchChromium } from "./harness.mjs";

export const server = new Server();
let browser;

/** Call it once in a test file. */
export function useStage(settings = async () => ({})) {
  before(async () => {
    server.prepare();
    Object.assign(server.settings, await settings());
    await server.launch();
    // So that a restart comes back on the same port.
    server.settings.DENGON_LISTEN = new URL(server.url).host;
    browser = await launchChromium();
  });
  after(async () => {
    await browser?.close();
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

/** A browser profile that reaches loopback alone. An uncaught error or a breach of the page's policy fails the test. */
export async function profile(t, options) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(20_000);
  const problems = [];
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });
  context.on("weberror", (error) => problems.push(error.error().stack));
  context.on("console", (message) => message.text().includes("Content Security") && problems.push(message.text()));
  context.on("dialog", (dialog) => dialog.accept());
  const body =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="gold"/></svg>';
  await context.route(
    ({ hostname, protocol }) => protocol.startsWith("http") && hostname !== "127.0.0.1",
    (route) => route.fulfill({ contentType: "image/svg+xml", body }),
  );
  await context.addInitScript(instrument);
  return context;
}

export async function visit(context, user, route = {}) {
  const page = await context.newPage();
  await page.goto(`${server.url}/#${new URLSearchParams({ token: server.user(user).token, ...route })}`);
  return page;
}

/** Lets `handle` answer the requests whose body holds `text`. */
export function intercept(target, text, handle) {
  return target.route("**/graphql", (route) =>
    route.request().postData()?.includes(text) ? handle(route) : route.fallback(),
  );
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

/** A PNG, drawn by the browser. */
export async function photo(page) {
  return {
    name: "photo.png",
    mimeType: "image/png",
    buffer: await page.screenshot({ clip: { x: 0, y: 0, width: 300, height: 200 } }),
  };
}
