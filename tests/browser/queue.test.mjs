// The dashboard's queue and report, for a shop and for its team.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./axe.mjs";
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
import { act, ask, hasFocus, message, plain, position, row, sideList, stored } from "./steps.mjs";

useStage();

/** Changes the answers to the requests that hold `text`, for what would take days to come about. */
const rewrite = (context, text, change) =>
  intercept(context, text, async (route) => {
    const json = await (await route.fetch()).json();
    change(json.data);
    await route.fulfill({ json });
  });

test("durations are true", async (t) => {
  const context = await profile(t);
  const times = { medianFirstReplySeconds: 89 * 60, p90FirstReplySeconds: 35 * 3600 };
  await rewrite(context, "inboxReport", ({ inboxReport }) => Object.assign(inboxReport, times));
  const page = await visit(context, (await cast()).agent);
  await becomes(
    async () => (await page.locator(".figures dd").allTextContents()).slice(2, 4),
    ["1 hr 29 min", "1 day 11 hr"],
  );
  assert.match(plain(await row(page, /Alice/).textContent()), /Waiting for under a minute/);
});

test("a note is under its own day", async (t) => {
  const { agent, inquiry } = await cast();
  await mutate(agent, "addNote", { conversationId: inquiry, clientNoteId: "1", body: "Chased it" });
  const context = await profile(t, { timezoneId: "UTC" });
  await rewrite(context, "inquiryLog", ({ inquiryLog }) =>
    Object.assign(inquiryLog.nodes[0], { createdAt: "2099-03-04T12:00:00Z" }),
  );
  const page = await visit(context, agent, { conversation: inquiry });
  assert.equal(
    await message(page, "Chased it").evaluate((note) => note.previousElementSibling.textContent),
    "March 4, 2099",
  );
});

test("the chart's numbers can be read without hovering", async (t) => {
  const { bob, agent, shop } = await cast();
  await ask(bob, shop, "Hello");
  const page = await visit(await profile(t), agent);
  await becomes(() => page.getByRole("table").getByRole("cell").allTextContents(), ["2", "0"]);
});

test("the intake page follows a colleague's change", async (t) => {
  const { manager, shop } = await cast();
  const page = await visit(await profile(t), manager, { page: "intake" });
  await page.getByLabel("New inquiries").selectOption("CLOSED");
  await click(page, "Save");
  await page.getByText("Saved.").waitFor();
  await mutate(null, "setIntake", { inboxId: shop, intake: "EXTERNAL", externalContactUrl: "mailto:a@example.com" });
  assert.equal(await page.getByLabel("Link").inputValue(), "mailto:a@example.com");
});

test("saving a stale intake page asks first, and keeps the colleague's link", async (t) => {
  const { manager, shop } = await cast();
  const intake = async () =>
    (await server.backend().graphql(`{ inbox(id: "${shop}") { intake externalContactUrl } }`)).inbox;
  const theirs = { intake: "EXTERNAL", externalContactUrl: "mailto:a@example.com" };
  const page = await visit(await profile(t), manager, { page: "intake" });
  await page.getByLabel("New inquiries").selectOption("CLOSED");
  // The page stays stale until it is saved, however often it asks.
  await page.evaluate(() => {
    const real = window.fetch;
    const stale = { data: { inbox: { intake: "ON_SITE", externalContactUrl: null } } };
    window.fetch = async (url, options) =>
      String(options?.body).includes("query Intake") ? Response.json(stale) : real(url, options);
    addEventListener("submit", () => Object.assign(window, { fetch: real }), { capture: true, once: true });
  });
  await page.waitForTimeout(500);
  await mutate(null, "setIntake", { inboxId: shop, ...theirs });
  await click(page, "Save");
  await page.getByText(/A colleague has changed this|Saved/).waitFor();
  assert.deepEqual(await intake(), theirs);
  await click(page, "Save");
  await becomes(intake, { ...theirs, intake: "CLOSED" });
});

test("Activity follows an inquiry that the team has handed back, and lets go of its deleted message", async (t) => {
  const { alice, agent, support, team, inquiry } = await cast();
  const messageId = await say(alice, inquiry, "They cheated me", { mentions: [{ type: "INBOX", subjectId: team }] });
  await mutate(support, "setEscalated", { conversationId: inquiry, escalated: false });
  const page = await visit(await profile(t), support, { view: "notifications" });
  await row(page, /cheated.*2 unread/).waitFor();
  // The stream's first RESYNC would fetch the list again.
  await page.waitForTimeout(1000);
  await say(agent, inquiry, "Here is your refund");
  await row(page, /cheated.*3 unread/).waitFor();
  await mutate(alice, "deleteMessage", { messageId });
  await row(page, /cheated/).waitFor({ state: "detached" });
});

test("filters are as they were on going back", async (t) => {
  const page = await visit(await profile(t), (await cast()).agent);
  await page.getByRole("button", { name: /^Solved/ }).click();
  await page.getByLabel("Show").selectOption("mine");
  await page.getByRole("link", { name: "Chats" }).click();
  await page.getByRole("heading", { name: "Chats" }).waitFor();
  await page.goBack();
  assert.deepEqual(
    [await page.getByLabel("Show").inputValue(), await page.getByRole("button", { pressed: true }).textContent()],
    ["mine", "Solved"],
  );
});

test("the inbox's counts do not stand beside a filtered list", async (t) => {
  const page = await visit(await profile(t), (await cast()).agent);
  await page.getByRole("button", { name: "Waiting 1" }).waitFor();
  await page.getByLabel("Show").selectOption("mine");
  await sideList(page).getByText("There is nothing here.").waitFor();
  assert.equal(await page.getByRole("button", { pressed: true }).textContent(), "Waiting");
});

test("for the team, rows and pages name the shop", async (t) => {
  const { agent, support, inquiry } = await cast();
  await mutate(agent, "setEscalated", { conversationId: inquiry, escalated: true });
  const page = await visit(await profile(t), support);
  await row(page, /Alice.*Corner Shop/).click();
  await page.getByRole("link", { name: "Customer" }).click();
  await page.getByText("User ID").waitFor();
  await page.getByRole("main").getByText("Corner Shop").waitFor();
});

test("the team lists its shops, and follows a shop's own queue", async (t) => {
  const { bob, support, shop } = await cast();
  const page = await visit(await profile(t), support);
  await page.getByRole("link", { name: "Shops" }).click();
  await page.getByRole("link", { name: /Corner Shop.*Waiting 1/ }).click();
  await row(page, /ship abroad/).waitFor();
  await ask(bob, shop, "A new one");
  await row(page, /A new one/).click();
  await composer(page).waitFor();
});

test("escalating asks first, also by mentioning the team", async (t) => {
  const { agent, inquiry } = await cast();
  const page = await visit(await profile(t, { dialogs: false }), agent, { conversation: inquiry });
  const asked = [];
  page.on("dialog", (dialog) => (asked.push(plain(dialog.message())) > 2 ? dialog.accept() : dialog.dismiss()));
  await click(page, "Escalate");
  await page.getByLabel(/Mention/).click();
  await write(page, "Noted");
  await becomes(async () => (await stored(agent, inquiry)).length, 2);
  assert.deepEqual(await read(agent, inquiry, "inquiry { escalated }"), { inquiry: { escalated: false } });
  await click(page, "Escalate");
  await inLog(page, "escalated this").waitFor();
  assert.match(asked[0], /Escalate this to Help Desk/);
});

test("an assignment that escalates asks first", async (t) => {
  const { support, agent, inquiry } = await cast();
  const page = await visit(await profile(t, { dialogs: false }), support, { conversation: inquiry });
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await page.getByLabel("Assignee").selectOption(support);
  await becomes(() => page.getByLabel("Assignee").inputValue(), "");
  await page.getByLabel("Assignee").selectOption(agent);
  await becomes(() => read(agent, inquiry, "inquiry { escalated assignee { id } }"), {
    inquiry: { escalated: false, assignee: { id: agent } },
  });
  assert.equal(asked.length, 1);
});

test("taking an escalation back offers to unassign someone who is only in the team", async (t) => {
  const { manager, support, inquiry } = await cast();
  await mutate(manager, "assign", { conversationId: inquiry, assigneeId: support });
  const page = await visit(await profile(t), support, { conversation: inquiry });
  await click(page, "Take back");
  await page.getByText(/Sonja. is only in the team/).waitFor();
  await assertAccessible(page, "the offer");
  await click(page, "Unassign");
  await becomes(() => read(manager, inquiry, "inquiry { escalated assignee { id } }"), {
    inquiry: { escalated: false, assignee: null },
  });
});

test("deactivated people are not offered as assignees", async (t) => {
  const { support, agent, inquiry } = await cast();
  await mutate(null, "upsertUsers", { users: [{ id: agent, active: false }] });
  const page = await visit(await profile(t), support, { conversation: inquiry });
  await becomes(() => page.getByLabel("Assignee").getByRole("option").allTextContents(), ["Nobody", "Marek", "Sonja"]);
});

for (const where of ["leaves the question in the queue", "is labelled"]) {
  test(`a broadcast ${where}`, async (t) => {
    const { alice, manager, agent, shop, inquiry } = await cast();
    await mutate(manager, "broadcast", { inboxId: shop, clientBroadcastId: "1", content: { body: "Sale!" } });
    await becomes(async () => (await stored(alice, inquiry)).length, 2);
    const page = await visit(await profile(t), agent, { conversation: inquiry });
    if (where === "is labelled") await message(page, "Sale!").getByText("Broadcast").waitFor();
    else assert.match(await row(page, /Alice/).textContent(), /ship abroad/);
  });
}

test("a queue can be worked with the keys that it lists", async (t) => {
  const { bob, agent, shop, inquiry } = await cast();
  const [second, third] = [await ask(bob, shop, "Second question"), await ask(bob, shop, "Third question")];
  const page = await visit(await profile(t), agent);
  const { keyboard } = page;
  const showing = async (text) => {
    await inLog(page, text).waitFor();
    await becomes(hasFocus(composer(page)), true);
  };
  await row(page, /Third/).waitFor();
  await keyboard.press("?");
  await page.getByText("Open the next").waitFor();
  await assertAccessible(page, "the shortcuts");
  await keyboard.press("Alt+ArrowDown");
  await showing("ship abroad");
  await keyboard.press("Alt+ArrowDown");
  await showing("Second question");
  await becomes(position(agent, second), 1);
  await keyboard.type("Answered");
  await keyboard.press("Alt+Enter");
  await becomes(() => read(bob, second, "inquiry { status } lastMessage { body }"), {
    inquiry: { status: "SOLVED" },
    lastMessage: { body: "Answered" },
  });
  await row(page, /Second|Answered/).waitFor({ state: "detached" });
  await keyboard.press("Alt+ArrowDown");
  await showing("Third question");
  for (const key of ["Escape", "n"]) await keyboard.press(key);
  await keyboard.type("Ask Marek\n");
  await page.locator(".note").waitFor();
  assert.deepEqual(await stored(bob, third), ["Third question"]);
  for (const key of ["Escape", "a"]) await keyboard.press(key);
  assert.ok(await hasFocus(page.getByLabel("Assignee"))());
  for (const key of ["Escape", "l", "ArrowUp", "Enter"]) await keyboard.press(key);
  await showing("ship abroad");
  assert.ok(page.url().includes(inquiry));
});

test("Esc, N starts a note while a reply has a target and its picker is open, and the reply keeps both", async (t) => {
  const { alice, agent, inquiry } = await cast();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  await act(page, "ship abroad", "Reply");
  await composer(page).pressSequentially("Yes @");
  await page.getByRole("listbox").waitFor();
  for (const key of ["Escape", "n"]) await page.keyboard.press(key);
  await page.keyboard.type("refund looks like fraud\n");
  await page.locator(".note").getByText("refund looks like fraud").waitFor();
  assert.deepEqual(await stored(alice, inquiry), ["Do you ship abroad?"]);
  await page.getByLabel("Internal note").uncheck();
  await page.getByText(/Replying to/).waitFor();
  assert.equal(await composer(page).inputValue(), "Yes @");
});

test("a note that misses its box sets off no shortcut, and never reaches the customer", async (t) => {
  const { alice, agent, inquiry } = await cast();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  await page.getByLabel("Internal note").check();
  await page.keyboard.type("refund looks like fraud\n");
  await page.locator(".note").getByText("refund looks like fraud").waitFor();
  await page.getByRole("log").click({ position: { x: 5, y: 5 } });
  await page.keyboard.type("ask sonja, really\n");
  await page.keyboard.press("Alt+Enter");
  await page.waitForTimeout(500);
  assert.deepEqual(await read(agent, inquiry, "inquiry { status assignee { id } }"), {
    inquiry: { status: "WAITING", assignee: null },
  });
  assert.deepEqual([await stored(alice, inquiry), await page.locator(".note").count()], [["Do you ship abroad?"], 1]);
});
