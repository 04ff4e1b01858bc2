// examples/marketplace, from its login to a reply. It must have been built.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { becomes, click, composer, inLog, intercept, photo, profile, useStage, write } from "./stage.mjs";

useStage();

/** Starts a marketplace with no orders. `signIn` gives a tab that has come to `path` and signed in there. */
async function marketplace(t) {
  const env = { ...process.env, PORT: "0", OPEN_HOURS: "0-0" };
  const host = spawn("node", ["examples/marketplace/server/main.mjs"], { env, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => host.kill());
  const [line] = await Promise.race([once(createInterface(host.stdout), "line"), once(host, "exit")]);
  const origin = line.split(" ").at(-1);
  const signIn = async (account, path = "/") => {
    const page = await (await profile(t)).newPage();
    await page.goto(origin + path);
    await logIn(page, account, "demo");
    return page;
  };
  return { origin, signIn };
}

async function logIn(page, account, password) {
  await page.getByLabel("Account").fill(account);
  await page.getByLabel("Password").fill(password);
  await Promise.all([page.waitForEvent("load"), click(page, "Sign in")]);
}

async function buy(page) {
  await page.getByRole("link", { name: "Marketplace" }).click();
  await click(page, "Buy a teapot");
  await inLog(page, "is confirmed").waitFor();
}

/** The buyer's page of stock Apollo, after so many orders. */
async function messagesPage(t, orders = 1) {
  const page = await (await marketplace(t)).signIn("buyer");
  for (let n = 0; n < orders; n++) await buy(page);
  await page.getByRole("link", { name: "Messages" }).click();
  await page.waitForURL("**/messages");
  if (orders > 0) await inLog(page, "is confirmed").waitFor();
  return page;
}

/** Keeps back the next request that holds `text`. `arrived` resolves to its route. */
async function holdNext(page, text) {
  let hold;
  const arrived = new Promise((resolve) => {
    hold = resolve;
  });
  await intercept(page, text, (route) => {
    if (!hold) return route.fallback();
    hold(route);
    hold = undefined;
  });
  return { arrived };
}

/** Unlike `write`, it adds to whatever is still in the field, as a person does. */
async function type(page, text) {
  await composer(page).pressSequentially(text);
  await composer(page).press("Enter");
}

const written = (page) => async () =>
  (await inLog(page, "Sample Buyer: ").allTextContents()).map((line) => line.replace("Sample Buyer: ", ""));

test("a buyer orders and asks, the bot and the seller answer, and a page of stock Apollo shows it all", async (t) => {
  const { origin, signIn } = await marketplace(t);
  const buyer = await signIn("buyer");
  await click(buyer, "Buy a teapot");
  await inLog(buyer, "Order 1001 is confirmed").waitFor();
  await buyer.locator("input[type=file]").setInputFiles(await photo(buyer));
  await write(buyer, "Is it this one?");
  await inLog(buyer, "We are closed just now").waitFor();
  if (process.env.SCREENSHOTS) await buyer.screenshot({ path: `${process.env.SCREENSHOTS}/widget.png` });

  await buyer.getByRole("link", { name: "Messages" }).click();
  const image = buyer.getByAltText("photo.png");
  await becomes(() => image.evaluate(({ src, naturalWidth }) => [new URL(src).origin, naturalWidth]), [origin, 300]);
  await composer(buyer).fill("Or the other?");
  await click(buyer, "Send");

  const seller = await signIn("seller");
  await seller.getByText("the buyer has a question").waitFor();
  await seller.getByRole("link", { name: "Open the inbox" }).click();
  await seller
    .getByRole("link", { name: /Or the other/ })
    .first()
    .click();
  await write(seller, "The first one");
  await inLog(buyer, "Sample Teapot Shop: The first one").waitFor();
  assert.equal(await inLog(buyer, "We are closed").count(), 1);

  const refused = [
    fetch(await image.evaluate(({ src }) => src)),
    fetch(`${origin}/chat-token`),
    fetch(`${origin}/hooks/orders`, { method: "POST", body: "{}" }),
  ];
  assert.deepEqual(
    (await Promise.all(refused)).map(({ status }) => status),
    [401, 401, 401],
  );
});

test("quick sends stay apart and in order, and their answers leave the next one's text alone", async (t) => {
  const page = await messagesPage(t);
  const { arrived } = await holdNext(page, "mutation Send");
  await type(page, "One");
  await type(page, "Two");
  await composer(page).pressSequentially("Thr");
  await (await arrived).continue();
  await becomes(written(page), ["One", "Two"]);
  assert.equal(await composer(page).inputValue(), "Thr");
});

test("a send that fails holds up the next, until it is tried again or discarded", async (t) => {
  const page = await messagesPage(t);
  const lost = await holdNext(page, "mutation Send");
  await type(page, "One");
  const route = await lost.arrived;
  await route.fetch();
  await route.abort();
  await type(page, "Two");
  await click(page, "Try again");
  await becomes(written(page), ["One", "Two"]);

  const failed = await holdNext(page, "Three");
  await type(page, "Three");
  await type(page, "Four");
  await (await failed.arrived).abort();
  await page.getByRole("list", { name: "Not sent yet" }).getByText("Four").waitFor();
  await click(page, "Discard");
  await becomes(written(page), ["One", "Two", "Four"]);
});

test("a conversation that is chosen while the page refreshes stays chosen", async (t) => {
  const page = await messagesPage(t, 2);
  await inLog(page, "Order 1002").waitFor();
  const { arrived } = await holdNext(page, "query Conversations");
  await type(page, "About the second");
  const refresh = await arrived;
  await page.getByLabel("Conversation").selectOption({ label: "Order 1001" });
  await refresh.continue();
  await inLog(page, "Order 1001").waitFor();
});

test("with no conversation to write in, the page says so and keeps the text", async (t) => {
  const page = await messagesPage(t, 0);
  await type(page, "Hello");
  await page.getByText("There is no conversation").waitFor();
  assert.equal(await composer(page).inputValue(), "Hello");
});

test("the page of messages outlasts a token that fails to come", async (t) => {
  const page = await messagesPage(t);
  await page.route("**/chat-token", (route) => route.fulfill({ status: 502 }), { times: 1 });
  await page.route("**/chat-token", (route) => route.abort(), { times: 1 });
  await page.context().clearCookies({ name: "dengon_session" });
  await page.reload();
  await inLog(page, "is confirmed").waitFor();
});

test("the widget is told of a sign-out only when there was one", async (t) => {
  const page = await (await marketplace(t)).signIn("buyer");
  await buy(page);
  const ask = () => page.locator("dengon-chat").evaluate((widget) => widget.token().catch(() => "failed"));
  await page.route("**/chat-token", (route) => route.fulfill({ status: 502 }));
  assert.equal(await ask(), "failed");
  await page.unrouteAll();
  await page.context().clearCookies();
  assert.equal(await ask(), null);
});

test("the seller answers on the order's page", async (t) => {
  const { origin, signIn } = await marketplace(t);
  const [buyer, seller] = [await signIn("buyer"), await signIn("seller")];
  await buy(buyer);
  await write(buyer, "When will it come?");
  assert.equal((await seller.goto(`${origin}/orders/1001`)).status(), 200);
  await inLog(seller, "When will it come?").waitFor();
  await write(seller, "On Friday");
  await inLog(buyer, "On Friday").waitFor();
  await seller.goto(origin);
  assert.equal(await seller.getByRole("link", { name: "Order 1001" }).getAttribute("href"), "/orders/1001");
});

/** The buyer and the private seller, each on the page of an order for the bicycle. */
async function trade(t) {
  const { origin, signIn } = await marketplace(t);
  const buyer = await signIn("buyer");
  await click(buyer, "Buy a used bicycle");
  await inLog(buyer, "Order 1001 is paid").waitFor();
  return { origin, signIn, buyer, neighbour: await signIn("neighbour", "/orders/1001") };
}

const NOTICE = "For your safety, phone numbers cannot be sent here.";

test("a private sale has a chat that starts with a card, and is frozen when the buyer closes the order", async (t) => {
  const { origin, signIn, buyer, neighbour } = await trade(t);
  await buyer.getByText("Order 1001: Used bicycle").waitFor();
  assert.equal(await neighbour.getByRole("link", { name: "View the order" }).getAttribute("href"), buyer.url());
  await click(buyer, "When shall we meet?");
  await neighbour.getByRole("article").filter({ hasText: "Sample Buyer" }).getByText("When shall we meet?").waitFor();

  const shopkeeper = await signIn("seller");
  assert.equal((await shopkeeper.goto(buyer.url())).status(), 404);
  assert.equal((await neighbour.request.post(`${origin}/orders/1001/close`)).status(), 404);
  await write(neighbour, "On Friday at 10:30");
  await inLog(buyer, "On Friday at 10:30").waitFor();
  if (process.env.SCREENSHOTS) await buyer.screenshot({ path: `${process.env.SCREENSHOTS}/trade.png` });

  await click(buyer, "Close the order");
  for (const page of [buyer, neighbour]) {
    await inLog(page, "Order 1001 is complete").waitFor();
    await composer(page).waitFor({ state: "hidden" });
  }
  assert.equal(await buyer.getByRole("button", { name: "Close the order" }).count(), 0);
});

test("the widget refuses a phone number with the rule's notice and keeps the text, but the shop may have one", async (t) => {
  const { buyer, neighbour } = await trade(t);
  await write(buyer, "Call me on 090-1234-5678");
  await buyer.getByText(NOTICE).waitFor();
  await becomes(() => composer(buyer).inputValue(), "Call me on 090-1234-5678");
  await write(buyer, "Write to me here");
  await inLog(neighbour, "Write to me here").waitFor();
  assert.equal(await inLog(neighbour, "090").count(), 0);

  await buy(buyer);
  await write(buyer, "The courier can call 090-1234-5678");
  await inLog(buyer, "We are closed just now").waitFor();
});

test("the page of messages shows the rule's notice, and the changed text goes to whom it was for", async (t) => {
  const { buyer, neighbour } = await trade(t);
  await buy(buyer);
  await buyer.getByRole("link", { name: "Messages" }).click();
  const choose = (label) => buyer.getByLabel("Conversation").selectOption({ label });
  await choose("Order 1001: Used bicycle");
  await type(buyer, "Call 090-1234-5678");
  await buyer.getByText(NOTICE).waitFor();
  await choose("Order 1002");
  await composer(buyer).fill("For the shop");
  const refused = buyer.getByLabel("Change the text");
  assert.equal(await refused.inputValue(), "Call 090-1234-5678");
  await refused.fill("Write to me");
  await click(buyer, "Try again");
  await inLog(neighbour, "Write to me").waitFor();
  assert.equal(await composer(buyer).inputValue(), "For the shop");
});

test("a query string changes nothing", async (t) => {
  const { origin, signIn } = await marketplace(t);
  const page = await signIn("buyer");
  await buy(page);
  const statuses = [];
  for (const path of ["/", "/messages", "/orders/1002", "/orders/1001"])
    statuses.push((await page.goto(`${origin}${path}?from=mail`)).status());
  assert.deepEqual(statuses, [200, 200, 404, 200]);
  await inLog(page, "Order 1001 is confirmed").waitFor();
});

test("signing in leads to the page that was asked for, and the login's own address is no dead end", async (t) => {
  const { origin, signIn } = await marketplace(t);
  const page = await signIn("buyer");
  await buy(page);
  await page.context().clearCookies();
  await page.goto(`${origin}/orders/1001?from=mail`);
  await logIn(page, "buyer", "wrong");
  await logIn(page, "buyer", "demo");
  assert.equal(page.url(), `${origin}/orders/1001`);
  await page.goto(`${origin}/login`);
  assert.equal(page.url(), `${origin}/`);
});
