// What has been sent on a screen gets there: once, in order and as its writer, whatever happens in between.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  becomes,
  cast,
  click,
  composer,
  inLog,
  intercept,
  mutate,
  profile,
  read,
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { attach, goTo, inStorage, message, outage, refusal, row, stored, textFile } from "./steps.mjs";

useStage();

const delayed = (milliseconds) => (route) => sleep(milliseconds).then(() => route.continue());

const notSent = (page) =>
  page
    .getByText(/^Not sent/)
    .first()
    .waitFor();

test("what is written while the server is away goes by itself when it returns", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  await composer(page).waitFor();
  await server.kill();
  try {
    for (const text of ["One", "Two"]) await write(page, text);
    await notSent(page);
    await page.getByText("You are offline").waitFor();
  } finally {
    await server.launch();
  }
  await becomes(() => stored(alice, direct), ["One", "Two"]);
  await becomes(() => page.getByText(/Not sent|offline/).count(), 0);
});

test("unsent messages and their files outlast a reload, and two tabs send them once", async (t) => {
  const { alice, direct } = await cast();
  const context = await profile(t);
  const [page, other] = [await visit(context, alice, { conversation: direct }), await visit(context, alice)];
  await composer(page).waitFor();
  const away = await outage(context);
  await attach(page, textFile("list.txt"));
  for (const text of ["One", "Two"]) await write(page, text);
  await notSent(page);
  await page.reload();
  await other.reload();
  await away.end();
  await becomes(
    () => stored(alice, direct, "body attachments { name }"),
    [
      { body: "One", attachments: [{ name: "list.txt" }] },
      { body: "Two", attachments: [] },
    ],
  );
  await becomes(async () => /"One|list\.txt/.test(await inStorage(page)), false);
  assert.deepEqual(await stored(alice, direct), ["One", "Two"]);
});

test("they wait for their own writer, and the next person neither sees nor sends them", async (t) => {
  const { alice, bob, direct } = await cast();
  const context = await profile(t);
  const page = await visit(context, alice, { conversation: direct });
  await composer(page).waitFor();
  const away = await outage(context);
  await write(page, "From Alice");
  await composer(page).fill("Her draft");
  await notSent(page);
  await goTo(page, { token: server.user(bob).token, conversation: direct });
  await composer(page).waitFor({ state: "detached" });
  await away.end();
  assert.equal(await composer(page).inputValue(), "");
  await write(page, "From Bob");
  await becomes(() => stored(bob, direct), ["From Bob"]);
  assert.equal(await page.getByText("From Alice").count(), 0);
  await goTo(page, { token: server.user(alice).token, conversation: direct });
  await becomes(
    () => stored(alice, direct, "body viewerIsSender"),
    [
      { body: "From Bob", viewerIsSender: false },
      { body: "From Alice", viewerIsSender: true },
    ],
  );
});

for (const how of ["signing out", "losing access", "losing access while away", "being deactivated"]) {
  test(`unsent messages, drafts and their files go on ${how}`, async (t) => {
    const { alice, bob, group } = await cast();
    const context = await profile(t);
    await intercept(context, "mutation Send(", (route) => route.abort());
    let page = await visit(context, alice, { view: "settings", conversation: group });
    await write(page, "Unsent secret");
    await attach(page, textFile("secret.txt"));
    await composer(page).fill("Drafted secret");
    await becomes(async () => (await inStorage(page)).match(/(Unsent|Drafted) secret|\["secret.txt/g)?.length, 3);
    if (how === "signing out") await click(page, "Sign out");
    else if (how === "being deactivated") await mutate(null, "upsertUsers", { users: [{ id: alice, active: false }] });
    else {
      if (how.endsWith("away")) await page.close();
      await mutate(bob, "removeGroupMember", { conversationId: group, userId: alice });
      if (how.endsWith("away")) page = await visit(context, alice);
      await page.getByText("What you had not sent was removed").waitFor();
    }
    await becomes(async () => (await inStorage(page)).includes("secret"), false);
  });
}

test("a message that fails is not overtaken", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  let failing = true;
  await intercept(page, '"First"', (route) => (failing ? route.abort() : route.continue()));
  for (const text of ["First", "Second"]) await write(page, text);
  await notSent(page);
  await page.waitForTimeout(500);
  assert.deepEqual(await stored(alice, direct), []);
  failing = false;
  await becomes(() => stored(alice, direct), ["First", "Second"]);
});

test("a refusal asks the writer, keeps the text across a reload, and the mended message keeps its place", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  let asked = 0;
  await intercept(page, '"Frist"', (route) => ++asked && route.fulfill(refusal("BAD_USER_INPUT")));
  for (const text of ["Frist", "Second"]) await write(page, text);
  await composer(page).fill("A third, half");
  await inLog(page, "That was not accepted").waitFor();
  await page.reload();
  await click(page, "Edit");
  assert.deepEqual([await composer(page).inputValue(), asked, await stored(alice, direct)], ["Frist", 1, []]);
  await write(page, "First");
  await becomes(() => stored(alice, direct), ["First", "Second"]);
  assert.equal(await composer(page).inputValue(), "A third, half");
});

test("a message that has waited for over a day asks before it goes", async (t) => {
  const { alice, direct } = await cast();
  const context = await profile(t);
  const page = await visit(context, alice, { conversation: direct });
  let failing = true;
  await intercept(page, "mutation Send(", (route) => (failing ? route.abort() : route.continue()));
  await write(page, "See you in an hour");
  await notSent(page);
  await context.addInitScript(() => {
    const now = Date.now;
    Date.now = () => now() + 25 * 3600 * 1000;
  });
  await page.reload();
  await inLog(page, "waited for over a day").waitFor();
  failing = false;
  assert.deepEqual(await stored(alice, direct), []);
  await click(page, "Send again");
  await becomes(() => stored(alice, direct), ["See you in an hour"]);
});

test("a reply that fails after its writer has moved on shows on its row and in a notice", async (t) => {
  const { alice, agent, inquiry } = await cast();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  let hold;
  const held = new Promise((resolve) => {
    hold = resolve;
  });
  await intercept(page, "mutation Send(", (route) => (hold ? hold(route) : route.continue()));
  await write(page, "Yes, we do");
  await page.getByRole("link", { name: "Overview" }).click();
  await (await held).fulfill(refusal("FORBIDDEN"));
  hold = null;
  await row(page, /Alice.*Not sent/).waitFor();
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page
    .getByRole("alert")
    .filter({ hasText: /Not sent to .Alice/ })
    .getByRole("link", { name: "Open" })
    .click();
  await click(page, "Send again");
  await becomes(() => stored(alice, inquiry), ["Do you ship abroad?", "Yes, we do"]);
});

test("a reply, a note and Solved take effect in that order, across a reload too", async (t) => {
  const { agent, inquiry } = await cast();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  let failing = true;
  await intercept(page, "mutation Send(", (route) => (failing ? route.abort() : route.continue()));
  await becomes(() => read(agent, inquiry, "unreadCount"), { unreadCount: 0 });
  await write(page, "Yes, we do");
  await page.getByLabel("Internal note").check();
  await page.getByRole("textbox", { name: "Note" }).fill("Told her");
  await page.keyboard.press("Enter");
  const status = page.getByRole("main").getByLabel("Status");
  await status.selectOption("SOLVED");
  await page.waitForTimeout(300);
  await page.reload();
  assert.deepEqual(
    [await status.inputValue(), await read(agent, inquiry, "inquiry { status }")],
    ["SOLVED", { inquiry: { status: "WAITING" } }],
  );
  failing = false;
  const log = `{ inquiryLog(conversationId: "${inquiry}") { nodes { status body } } }`;
  await becomes(
    async () => (await server.user(agent).graphql(log)).inquiryLog.nodes.map(({ status, body }) => status ?? body),
    ["RECOGNISED", "Told her", "SOLVED"],
  );
});

test("Solved that has waited is refused if the customer has written since, and says so", async (t) => {
  const { alice, agent, inquiry } = await cast();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  let failing = true;
  await intercept(page, "setStatus", (route) => (failing ? route.abort() : route.continue()));
  await becomes(() => read(agent, inquiry, "unreadCount"), { unreadCount: 0 });
  await page.getByRole("main").getByLabel("Status").selectOption("SOLVED");
  await say(alice, inquiry, "One more thing");
  failing = false;
  await inLog(page, /Not done.*Solved.*new message/).waitFor();
  await write(page, "Go on");
  await becomes(() => read(alice, inquiry, "inquiry { status }"), { inquiry: { status: "RECOGNISED" } });
});

test("Solved counts what was seen, though marking it read failed", async (t) => {
  const { alice, agent, inquiry } = await cast();
  const context = await profile(t);
  let marks = 0;
  await intercept(context, "markRead(", (route) => route.abort().then(() => marks++));
  const page = await visit(context, agent, { conversation: inquiry });
  await becomes(() => marks > 0, true);
  await page.getByRole("main").getByLabel("Status").selectOption("SOLVED");
  await becomes(() => read(alice, inquiry, "inquiry { status }"), { inquiry: { status: "SOLVED" } });
});

test("a fault of the server's after an outage is tried again", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  const codes = ["UNAVAILABLE", "UNAVAILABLE", "UNAVAILABLE", "UNAVAILABLE", "INTERNAL"];
  await intercept(page, "mutation Send(", (route) => {
    const extensions = { code: codes.shift(), retryAfterMs: 1 };
    return extensions.code ? route.fulfill({ json: { errors: [{ message: "No.", extensions }] } }) : route.continue();
  });
  await write(page, "One");
  await becomes(() => stored(alice, direct), ["One"]);
});

test("eight tabs all send and all hear", async (t) => {
  const { alice, bob, direct } = await cast();
  const [context, tabs] = [await profile(t), []];
  for (let n = 0; n < 8; n++) {
    tabs.push(await visit(context, n % 2 ? alice : bob, { conversation: direct }));
    await write(tabs[n], `Tab ${n}`);
    await becomes(async () => (await stored(alice, direct)).length, n + 1);
  }
  await say(bob, direct, "To all");
  for (const tab of tabs) await inLog(tab, "To all").waitFor();
});

test("a stalled upload shows its progress, and cancelling it lets the rest go", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  await page.route("**/attachments", () => {});
  await attach(page, textFile("big.txt"));
  for (const text of ["Here it is", "Later"]) await write(page, text);
  await message(page, "Here it is").getByRole("progressbar").waitFor();
  await page.getByRole("button", { name: /^Cancel .big.txt/ }).click();
  await becomes(() => stored(alice, direct), ["Here it is", "Later"]);
});

test("cancelling an upload that waits behind another conversation's lets the rest go", async (t) => {
  const { alice, direct, group } = await cast();
  const page = await visit(await profile(t), alice, { conversation: group });
  let begun = 0;
  await page.route("**/attachments", () => begun++);
  await attach(page, textFile("first.txt"), textFile("second.txt"));
  await becomes(() => begun, 2);
  await goTo(page, { conversation: direct });
  await page.getByText("first.txt").waitFor({ state: "detached" });
  await attach(page, textFile("third.txt"));
  await write(page, "Here it is");
  await page.getByRole("button", { name: /^Cancel .third.txt/ }).click();
  await becomes(() => stored(alice, direct), ["Here it is"]);
  assert.equal(begun, 2);
});

test("a stalled upload times out and is tried again", async (t) => {
  const { alice, direct } = await cast();
  const context = await profile(t);
  await context.clock.install();
  const page = await visit(context, alice, { conversation: direct });
  let attempts = 0;
  await page.route("**/attachments", (route) => attempts++ > 0 && route.continue());
  await attach(page, textFile("big.txt"));
  await write(page, "Here it is");
  await becomes(() => attempts, 1);
  await context.clock.fastForward(31_000);
  await becomes(() => stored(alice, direct, "attachments { name }"), [{ attachments: [{ name: "big.txt" }] }]);
});

test("a customer who writes and at once chooses Solved is not told of a new message", async (t) => {
  const { alice, inquiry } = await cast();
  const page = await visit(await profile(t), alice, { conversation: inquiry });
  await intercept(page, "mutation Send(", delayed(800));
  await write(page, "Found it, thanks");
  await page.getByRole("main").getByLabel("Status").selectOption("SOLVED");
  await becomes(() => read(alice, inquiry, "lastSequence inquiry { status }"), {
    lastSequence: 2,
    inquiry: { status: "SOLVED" },
  });
});

test("a refused message that is being mended is sent under no other name unasked", async (t) => {
  const { alice, support, shop, team, inquiry } = await cast();
  await mutate(null, "setInboxMember", { inboxId: shop, userId: support, role: "AGENT" });
  const page = await visit(await profile(t), support, { conversation: inquiry });
  let failing = true;
  await intercept(page, "mutation Send(", (route) => (failing ? route.abort() : route.continue()));
  await page.getByLabel("Write as").selectOption({ label: "Help Desk" });
  await write(page, "The shop is at fault");
  await mutate(null, "removeInboxMember", { inboxId: team, userId: support });
  failing = false;
  await click(page, "Edit");
  await becomes(() => page.getByRole("option", { name: "Help Desk" }).count(), 0);
  await composer(page).press("Enter");
  await page.waitForTimeout(500);
  assert.deepEqual(
    [(await stored(alice, inquiry)).length, await page.getByRole("button", { name: "Send again" }).count()],
    [1, 0],
  );
  await page.getByLabel("Write as").selectOption({ label: "Corner Shop" });
  await write(page, "Our fault");
  await becomes(() => stored(alice, inquiry), ["Do you ship abroad?", "Our fault"]);
});

/** As on a page that is served over plain http. */
async function withoutLocks(t) {
  const context = await profile(t);
  await context.addInitScript(() => delete Navigator.prototype.locks);
  return context;
}

test("without locks, seven tabs still send after an outage", async (t) => {
  const { alice, direct } = await cast();
  const [context, tabs] = [await withoutLocks(t), []];
  for (let n = 0; n < 7; n++)
    tabs.push(await visit(context, alice, n ? { view: "settings" } : { conversation: direct }));
  await tabs[6].getByLabel("Language").waitFor();
  await server.kill();
  try {
    await tabs[0].waitForTimeout(1500);
  } finally {
    await server.launch();
  }
  await tabs[0].waitForTimeout(5000);
  await write(tabs[0], "Still here");
  await becomes(() => stored(alice, direct), ["Still here"]);
});

test("without locks, a slower tab does not do an action again after the next", async (t) => {
  const { agent, inquiry } = await cast();
  const context = await withoutLocks(t);
  const [page, slow] = [await visit(context, agent, { conversation: inquiry }), await visit(context, agent)];
  await row(slow, /Alice/).waitFor();
  await becomes(() => read(agent, inquiry, "unreadCount"), { unreadCount: 0 });
  await intercept(page, "setStatus", delayed(200));
  await intercept(slow, "setStatus", delayed(1500));
  for (const status of ["RECOGNISED", "SOLVED"]) await page.getByRole("main").getByLabel("Status").selectOption(status);
  await page.waitForTimeout(2000);
  const log = `{ inquiryLog(conversationId: "${inquiry}") { nodes { status } } }`;
  await becomes(
    async () => (await server.user(agent).graphql(log)).inquiryLog.nodes.map(({ status }) => status),
    ["RECOGNISED", "SOLVED"],
  );
});

test("where sockets are forbidden, a second tab takes a stream too", async (t) => {
  const { alice, bob, direct } = await cast();
  const context = await profile(t);
  await context.routeWebSocket(/graphql/, (socket) => socket.close());
  let streams = 0;
  context.on("request", (request) => {
    streams += request.headers().accept === "text/event-stream";
  });
  for (const user of [alice, bob]) await composer(await visit(context, user, { conversation: direct })).waitFor();
  await becomes(() => streams, 2);
});
