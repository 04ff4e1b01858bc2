// Reporting, suspension and refused texts, as users meet them in the messenger and the widget.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import {
  becomes,
  cast,
  click,
  composer,
  hostPage,
  inLog,
  intercept,
  mutate,
  opened,
  profile,
  read,
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import {
  act,
  arrange,
  attach,
  goTo,
  message,
  moderated,
  NO_PHONES,
  refusePhones,
  row,
  stored,
  textFile,
} from "./steps.mjs";

const host = await hostPage();
const check = createServer(async (request, response) => {
  const { body } = (await json(request)).data.message;
  response.end(JSON.stringify({ allow: true, body: body.includes("darn") ? body.replace("darn", "****") : null }));
});
await once(check.listen(0, "127.0.0.1").unref(), "listening");
useStage(() => ({
  DENGON_ALLOWED_ORIGINS: host.origin,
  DENGON_SEND_CHECK_URL: `http://127.0.0.1:${check.address().port}`,
  DENGON_SEND_CHECK_SECRET: `whsec_${Buffer.alloc(32, 1).toString("base64")}`,
}));

async function embed(t, user, attributes) {
  host.body = `<dengon-chat token="${server.user(user).token}" ${attributes}></dengon-chat>`;
  const page = await (await profile(t)).newPage();
  await page.goto(host.origin);
  return page;
}

/** What a team has received. */
async function queue(team, selection) {
  const query = `{ inquiryInbox(inboxId: "${team}") { nodes { lastSequence lastMessage { body } inquiry { ${selection} } } } }`;
  const { nodes } = (await server.backend().graphql(query)).inquiryInbox;
  return nodes.map(({ lastSequence, lastMessage, inquiry }) => [lastSequence, lastMessage.body, inquiry]);
}

async function fillReport(page, category, comment) {
  await page.getByLabel("What is wrong?").selectOption(category);
  await page.getByLabel("What happened?").fill(comment);
}

async function choices(page, text) {
  await message(page, text).getByRole("button", { name: "Actions" }).click();
  return page.locator(".menu > button").allTextContents();
}

/** Holds back the requests that hold `text`, until the function that it gives is called. */
async function hold(page, text) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await intercept(page, text, (route) => released.then(() => route.continue()));
  return release;
}

const refusalNotice = (page) => page.locator(".fault").getByText(NO_PHONES).waitFor();

test("only another's message can be reported, and only where reports are taken", async (t) => {
  const { alice, bob, team, direct } = await cast();
  await mutate(null, "setModerationInbox", { inboxId: null });
  await say(alice, direct, "Hers");
  await say(bob, direct, "His");
  await mutate(bob, "deleteMessage", { messageId: await say(bob, direct, "Gone") });
  const page = await visit(await profile(t), alice, { conversation: direct });
  assert.deepEqual(await choices(page, "His"), ["Reply", "Pin"]);
  await mutate(null, "setModerationInbox", { inboxId: team });
  await page.reload();
  assert.deepEqual(await choices(page, "His"), ["Reply", "Pin", "Report…"]);
  assert.deepEqual(await choices(page, "Hers"), ["Reply", "Pin", "Edit", "Delete"]);
  assert.equal(await message(page, "was deleted").getByRole("button").count(), 0);
});

test("a report outlasts a lost answer and a reload, is stored once, and blocks its subject", async (t) => {
  const { alice, bob, team, direct } = await moderated();
  await say(bob, direct, "Pay me in gift cards");
  const page = await visit(await profile(t), alice, { conversation: direct });
  let reports = 0;
  await intercept(page, "reportAbuse(", (route) =>
    reports++ > 0 ? route.continue() : route.fetch().then(() => route.abort()),
  );
  await act(page, "gift cards", "Report…");
  await fillReport(page, "SCAM", "He wants gift cards");
  await page.getByLabel("Also block").check();
  await click(page, "Send report");
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  await page.reload();
  assert.equal(await page.getByLabel("What happened?").inputValue(), "He wants gift cards");
  await click(page, "Send report");
  await page.getByText("The moderators have your report.").waitFor();
  await page.getByText("You have blocked this person.").waitFor();
  assert.deepEqual(await queue(team, "abuseReport { category evidence { body } }"), [
    [1, "He wants gift cards", { abuseReport: { category: "SCAM", evidence: [{ body: "Pay me in gift cards" }] } }],
  ]);
});

test("a report is locked while it is sent, and one that is dropped for another is not filed", async (t) => {
  const { alice, bob, team, direct } = await moderated();
  for (const text of ["First", "Second"]) await say(bob, direct, text);
  const page = await visit(await profile(t), alice, { conversation: direct });
  const release = await hold(page, "setBlocked(");
  await act(page, "First", "Report…");
  await fillReport(page, "SPAM", "The wrong one");
  await page.getByLabel("Also block").check();
  await click(page, "Send report");
  for (const control of [page.getByLabel("What happened?"), page.getByRole("button", { name: "Cancel" })])
    assert.ok(await control.isDisabled());
  await act(page, "Second", "Report…");
  await fillReport(page, "SCAM", "The right one");
  release();
  await page.getByLabel("Also block").waitFor({ state: "detached" });
  await click(page, "Send report");
  await page.getByText("The moderators have your report.").waitFor();
  assert.deepEqual(await queue(team, "abuseReport { category }"), [
    [1, "The right one", { abuseReport: { category: "SCAM" } }],
  ]);
});

test("a person is reported from a DM's options and from a group's members", async (t) => {
  const { alice, bob, team, direct, group } = await moderated();
  const page = await visit(await profile(t), alice);
  for (const [conversation, title] of [
    [direct, "Bob"],
    [group, "Choir"],
  ]) {
    await goTo(page, { conversation });
    await page.getByRole("heading", { name: title }).waitFor();
    await click(page, "Options");
    await page.getByRole("button", { name: /^Report .Bob/ }).click();
    await fillReport(page, "HARASSMENT", `Seen in ${title}`);
    await click(page, "Send report");
    await page.getByText("The moderators have your report.").waitFor();
  }
  assert.deepEqual(await queue(team, "abuseReport { user { id } evidence { body } }"), [
    [2, "Seen in Choir", { abuseReport: { user: { id: bob }, evidence: [] } }],
  ]);
  assert.deepEqual(await read(alice, direct, "sendRefusal"), { sendRefusal: null });
});

test("in the widget an official reply is reported, with nobody to block, and the draft stays", async (t) => {
  const { alice, agent, shop, team, inquiry } = await moderated();
  await say(agent, inquiry, "Go away");
  const page = await embed(t, alice, `inbox="${shop}"`);
  await composer(page).fill("Excuse me?");
  await act(page, "Go away", "Report…");
  await fillReport(page, "OTHER", "Rude");
  assert.equal(await page.getByRole("checkbox").count(), 0);
  await click(page, "Send report");
  assert.equal(await composer(page).inputValue(), "Excuse me?");
  assert.deepEqual(await queue(team, "abuseReport { category }"), [
    [1, "Rude", { abuseReport: { category: "OTHER" } }],
  ]);
});

for (const where of ["messenger", "widget"]) {
  test(`the ${where} says why and how long one is suspended, and takes an appeal though the intake is closed`, async (t) => {
    const { alice, support, team, direct } = await moderated();
    await mutate(null, "setIntake", { inboxId: team, intake: "CLOSED" });
    const page = await (where === "widget"
      ? embed(t, alice, `conversation="${direct}"`)
      : visit(await profile(t), alice, { conversation: direct }));
    await composer(page).waitFor();
    const suspension = { userId: alice, suspended: true, until: "2099-06-15T12:00:00Z", reason: "Too many links" };
    await mutate(support, "setSuspension", suspension);
    await page.getByText("You cannot write while your account is suspended.").waitFor();
    const notice = page.getByRole("region", { name: "Suspension" });
    assert.match(await notice.textContent(), /suspended until .Jun 1\d, 2099.*Too many links/);
    await notice.getByText("Appeal").click();
    await page.getByText("why it should be lifted").waitFor();
    await write(page, "They were for a friend");
    await becomes(
      () => queue(team, "subject"),
      [[1, "They were for a friend", { subject: "Appeal against a suspension" }]],
    );

    await page.reload();
    await notice.getByText("Appeal").click();
    await inLog(page, "They were for a friend").waitFor();
    await mutate(support, "setSuspension", { userId: alice, suspended: false });
    await notice.waitFor({ state: "detached" });
    await (where === "widget" ? click(page, "Back") : goTo(page, { conversation: direct }));
    await page.getByRole("heading", { name: "Bob" }).waitFor();
    await composer(page).waitFor();
  });
}

test("the widget leads to the answer to an appeal until it is read, though the suspension has ended", async (t) => {
  const { alice, support, team, direct } = await moderated();
  await mutate(support, "setSuspension", { userId: alice, suspended: true });
  const input = { inboxId: team, key: "appeal", clientMessageId: "1", content: { body: "Sorry" } };
  const appeal = await opened(alice, "openInquiry", input);
  const page = await embed(t, alice, `conversation="${direct}"`);
  await say(support, appeal, "This once");
  await page.getByRole("region", { name: "Suspension" }).getByRole("button", { name: "Appeal 1 unread" }).waitFor();
  await mutate(support, "setSuspension", { userId: alice, suspended: false });
  await page.getByText("Your suspension has ended.").waitFor();
  await click(page, "Appeal 1 unread");
  await inLog(page, "This once").waitFor();
  await becomes(() => read(alice, appeal, "unreadCount"), { unreadCount: 0 });
  await click(page, "Back");
  await page.getByText("Your suspension has ended.").waitFor({ state: "detached" });
});

test("a refused message is a draft again, with its file, mention and reply, and is marked elsewhere", async (t) => {
  const { alice, bob, direct } = await cast();
  await refusePhones();
  const messageId = await say(bob, direct, "How do I reach you?");
  const page = await visit(await profile(t), alice, { conversation: direct });
  await act(page, "reach you", "Reply");
  await attach(page, textFile("map.txt"));
  await composer(page).fill("@");
  await page.getByRole("option", { name: "Bob" }).click();
  await write(page, "@Bob 555-0100");
  await refusalNotice(page);
  await goTo(page, { view: "chats" });
  await page.reload();
  await row(page, /Bob.*Not sent/).waitFor();
  await page.locator(".unsent").filter({ hasText: NO_PHONES }).getByRole("link", { name: "Open" }).click();
  await refusalNotice(page);
  assert.deepEqual([await composer(page).inputValue(), await page.locator(".pending").count()], ["@Bob 555-0100", 0]);
  await write(page, "@Bob Here");
  await becomes(
    async () => (await stored(bob, direct, "body attachments { name } mentions { name } replyTo { messageId }"))[1],
    { body: "@Bob Here", attachments: [{ name: "map.txt" }], mentions: [{ name: "Bob" }], replyTo: { messageId } },
  );
  assert.equal(await page.getByText(NO_PHONES).count(), 0);

  await write(page, "555-0101");
  await refusalNotice(page);
  await composer(page).fill("");
  assert.equal(await page.getByText("Not sent").count(), 0);
});

test("a refused reply is pointed to from note mode, and its old words are not kept", async (t) => {
  const { agent, inquiry } = await cast();
  await refusePhones();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  await write(page, "Call 555-0100");
  await refusalNotice(page);
  await composer(page).fill("Call");
  await page.getByLabel("Internal note").check();
  await page.getByText("Your reply was not sent.").waitFor();
  await becomes(() => page.evaluate(() => JSON.stringify(localStorage).includes("555-0100")), false);
});

test("a freeze leaves a refused text and a draft where they can be read and discarded", async (t) => {
  const { alice, bob } = await cast();
  await refusePhones();
  const chat = await arrange(alice, bob, "Blue teapot");
  const page = await visit(await profile(t), alice, { conversation: chat });
  const release = await hold(page, "555-0100");
  await write(page, "Call 555-0100");
  await composer(page).fill("Typed meanwhile");
  release();
  await click(page, "Edit");
  await composer(page).fill("A rewrite");
  await mutate(null, "setFrozen", { conversationId: chat, frozen: true });
  const stranded = (text) => page.locator(".stranded").filter({ hasText: text });
  await stranded("Typed meanwhile").waitFor();
  assert.equal(await page.getByRole("button", { name: "Send again" }).count(), 0);
  for (const part of [stranded("A rewrite"), page.getByRole("log"), stranded("Typed meanwhile")])
    await part.getByRole("button", { name: "Discard" }).click();
  assert.equal(await page.getByText(/555-0100|A rewrite|Typed meanwhile/).count(), 0);
});

test("a slow refusal overwrites nothing that was typed meanwhile, and is not overtaken", async (t) => {
  const { alice, direct, group } = await cast();
  await refusePhones();
  const page = await visit(await profile(t), alice, { conversation: direct });
  let release = await hold(page, "555-0100");
  await write(page, "Call 555-0100");
  await composer(page).fill("Typed meanwhile");
  release();
  await inLog(page, NO_PHONES).waitFor();
  assert.equal(await composer(page).inputValue(), "Typed meanwhile");
  await click(page, "Edit");
  await write(page, "Write to me");
  await becomes(() => stored(alice, direct), ["Write to me"]);
  assert.equal(await composer(page).inputValue(), "Typed meanwhile");

  await goTo(page, { conversation: group });
  await page.getByRole("heading", { name: "Choir" }).waitFor();
  release = await hold(page, "555-0101");
  for (const text of ["Call 555-0101", "Second"]) await write(page, text);
  release();
  await becomes(() => composer(page).inputValue(), "Call 555-0101");
  await write(page, "First");
  await becomes(() => stored(alice, group), ["First", "Second"]);
});

test("a refused edit and a refused title stay where they were typed", async (t) => {
  const { bob, group } = await cast();
  await refusePhones();
  await say(bob, group, "Hello");
  const page = await visit(await profile(t), bob, { conversation: group });
  await composer(page).fill("Begun before");
  await act(page, "Hello", "Edit");
  await write(page, "Hello, 555-0100");
  await refusalNotice(page);
  assert.equal(await composer(page).inputValue(), "Hello, 555-0100");
  await write(page, "Hello, all");
  await becomes(() => stored(bob, group), ["Hello, all"]);
  assert.equal(await composer(page).inputValue(), "Begun before");

  await click(page, "Options");
  await page.getByLabel("Group name").fill("Choir 555-0100");
  await click(page, "Rename");
  await refusalNotice(page);
  assert.equal(await page.getByLabel("Group name").inputValue(), "Choir 555-0100");
  await row(page, /Choir.*Not done/).waitFor();
  const release = await hold(page, "555-0101");
  for (const title of ["Choir 555-0101", "Chorus"]) {
    await page.getByLabel("Group name").fill(title);
    await click(page, "Rename");
  }
  release();
  await page.getByRole("heading", { name: "Chorus" }).waitFor();
  assert.equal(await page.getByText(NO_PHONES).count(), 0);
});

test("a new inquiry's refused subject can be changed, whether or not more has been typed", async (t) => {
  const { bob, shop } = await cast();
  await refusePhones();
  const page = await embed(t, bob, `inbox="${shop}"`);
  const subject = page.getByLabel("Subject");
  await subject.fill("555-0100");
  await write(page, "Is it in stock?");
  await page.getByText(`The subject is not allowed. ${NO_PHONES}`).waitFor();
  assert.deepEqual([await subject.inputValue(), await composer(page).inputValue()], ["555-0100", "Is it in stock?"]);

  const release = await hold(page, "555-0100");
  await composer(page).press("Enter");
  await composer(page).fill("Typed meanwhile");
  release();
  await click(page, "Edit");
  await subject.fill("Stock");
  await click(page, "Send");
  await inLog(page, "Is it in stock?").waitFor();
  await page.locator("dengon-heading").getByText("Stock").waitFor();
  assert.equal(await composer(page).inputValue(), "Typed meanwhile");
});

test("a refused broadcast stays in its box", async (t) => {
  const { manager } = await cast();
  await refusePhones();
  const page = await visit(await profile(t), manager, { page: "broadcasts" });
  await page.getByLabel("Announcement").fill("Call 555-0100");
  await click(page, "Send to everyone");
  await refusalNotice(page);
  assert.equal(await page.getByLabel("Announcement").inputValue(), "Call 555-0100");
});

test("a body that the send check has replaced shows once, as stored", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  await intercept(page, "mutation Send(", (route) => route.fetch().then(() => route.abort()));
  await write(page, "Oh darn");
  await becomes(() => page.locator(".bubble").allTextContents(), ["Oh ****"]);
});
