// What the client and the screens do when the host expires, deletes, revokes or imports.

import assert from "node:assert/strict";
import { test } from "node:test";
import { daysAgo, importLines, restartWithRetention } from "../promises/history.mjs";
import {
  address,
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
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { act, box, inStorage, position, row, sideList } from "./steps.mjs";

const host = await hostPage();
useStage(() => ({ DENGON_ALLOWED_ORIGINS: host.origin }));

const EXPIRED = "Earlier messages were deleted under the retention period.";

/** Brings in a conversation whose messages are each `[days old, body, other fields]`, and returns its id. */
async function imported(senderId, conversation, messages, more = []) {
  const key = `past-${senderId}`;
  await importLines(server, [
    { type: "conversation", ref: key, key, ...conversation },
    ...messages.map(([days, body, fields], index) => ({
      type: "message",
      conversation: key,
      ref: index + 1,
      createdAt: daysAgo(days),
      senderId,
      body,
      ...fields,
    })),
    ...more.map((line) => ({ conversation: key, ...line })),
  ]);
  const query = `{ findConversations(key: "${key}") { nodes { id } } }`;
  return (await server.backend().graphql(query)).findConversations.nodes[0].id;
}

const group = (...memberIds) => ({ kind: "GROUP", title: "Old club", managed: true, memberIds });
const lines = (days, count, word) => Array.from({ length: count }, (_, n) => [days, `${word} ${n + 1}.`]);

async function expire(t) {
  t.after(() => restartWithRetention(server, undefined));
  await restartWithRetention(server, "30d");
}

/** A page whose `client` asks `token` for each token. */
async function headless(t, token, prepare) {
  const page = await (await profile(t)).newPage();
  await page.exposeFunction("freshToken", token);
  await prepare?.(page);
  await page.goto(`${address()}/healthz`);
  await page.evaluate(async () => {
    window.client = (await import("/web/client/index.js")).connect({ url: location.origin, token: freshToken });
  });
  await page.waitForFunction(() => client.state.status === "live");
  return page;
}

test("expired words leave the history, quotes, the pin, an edit, search and the staff's log", async (t) => {
  const { alice, bob, agent, shop } = await cast();
  const club = await imported(bob, group(alice, bob), [
    [40, "Secret door", { senderId: alice }],
    [40, "Secret alarm"],
    [2, "Thanks for that", { replyTo: 1 }],
  ]);
  const note = (days, body) => ({ type: "note", ref: days, createdAt: daysAgo(days), senderId: agent, body });
  const inquiry = await imported(
    alice,
    { kind: "INQUIRY", inboxId: shop, requesterId: alice, subject: "Secret order" },
    [[40, "Secret address"]],
    [note(39, "Secret remark"), note(1, "Called her back")],
  );
  const [editor, replier, staff] = [
    await visit(await profile(t), alice, { conversation: club }),
    await visit(await profile(t), bob, { conversation: club, view: "search" }),
    await visit(await profile(t), agent, { conversation: inquiry }),
  ];
  await act(editor, "Secret alarm", "Pin");
  await editor.getByRole("button", { name: "Pinned Secret alarm" }).waitFor();
  await act(editor, "Secret door", "Edit");
  await act(replier, "Secret alarm", "Reply");
  await box(replier).fill("Still mine");
  await replier.getByRole("searchbox").fill("secret");
  await click(replier, "Find");
  await row(replier, "Secret door").waitFor();
  await inLog(staff, "Secret remark").waitFor();
  assert.match(await inStorage(editor), /Secret door/);

  await expire(t);
  await editor.getByText("The message that you were editing was deleted").waitFor();
  for (const page of [editor, replier, staff]) {
    await inLog(page, EXPIRED).waitFor();
    await becomes(async () => `${await page.content()} ${await inStorage(page)}`.match(/Secret.{9}/g), null);
    assert.equal(await page.getByRole("button", { name: "Show earlier" }).count(), 0);
  }
  await inLog(editor, "Thanks for that").waitFor();
  await row(editor, "Its messages have expired.").waitFor();
  // Not to the oldest message that is left.
  await replier.locator("dengon-writing").getByText("Reply to a deleted message").waitFor();
  await box(replier).press("Enter");
  await inLog(editor, "Still mine").waitFor();
  await inLog(staff, "Called her back").waitFor();
});

test("reading goes on from a position that has expired, and a late page brings nothing back", async (t) => {
  const { alice, bob } = await cast();
  const club = await imported(
    bob,
    group(alice, bob),
    [...lines(40, 100, "Old"), ...lines(2, 3, "New")],
    [{ type: "read", userId: alice, upTo: 5 }],
  );
  const reader = await visit(await profile(t), alice, { conversation: club, sequence: 40 });
  await inLog(reader, "Old 40.").waitFor();
  const page = await headless(t, () => server.user(bob).token);
  await page.evaluate((id) => void Object.assign(window, { chat: client.open(id) }), club);
  await page.waitForFunction(() => chat.state.hasOlder);
  let late;
  await intercept(page, '"before":', async (route) => {
    const json = await (await route.fetch()).json();
    late = () => route.fulfill({ json });
  });
  await page.evaluate(() => void Object.assign(window, { loading: chat.loadOlder() }));
  await becomes(() => Boolean(late), true);

  await expire(t);
  await page.waitForFunction(() => chat.state.details.firstSequence === 101);
  await late();
  const shown = await page.evaluate(() =>
    loading.then(() => [chat.state.hasOlder, ...chat.state.messages.map(({ body }) => body)]),
  );
  assert.deepEqual(shown, [false, "New 1.", "New 2.", "New 3."]);
  // All that the reader had loaded is gone, and what follows comes unasked.
  await inLog(reader, "New 3.").waitFor();
  await becomes(position(alice, club), 103);
});

test("a deleted inquiry leaves the queue, its thread and storage, and its widget can start anew", async (t) => {
  const { alice, agent, shop } = await cast();
  const question = { inboxId: shop, key: "order", clientMessageId: "2", content: { body: "Secret order" } };
  const conversationId = await opened(alice, "openInquiry", question);
  const staff = await visit(await profile(t), agent, { conversation: conversationId });
  await row(staff, "Secret order").waitFor();
  await box(staff).fill("Secret draft");
  host.body = `<dengon-chat token="${server.user(alice).token}" inbox="${shop}" inquiry-key="order"></dengon-chat>`;
  const widget = await (await profile(t)).newPage();
  await intercept(widget, "Secret unsent", (route) => route.abort());
  await widget.goto(host.origin);
  await inLog(widget, "Secret order").waitFor();
  await write(widget, "Secret unsent");
  await widget.getByText("Not sent yet.").waitFor();

  await mutate(null, "deleteConversation", { conversationId });
  await widget.getByText("What you had not sent was removed").waitFor();
  for (const page of [staff, widget]) {
    await page.getByText("This conversation is not available to you.").waitFor();
    await becomes(() => page.getByText("Secret").count(), 0);
    assert.doesNotMatch(await inStorage(page), /Secret/);
  }
  await click(widget, "New inquiry");
  await write(widget, "From the start");
  await sideList(staff).getByText("From the start").waitFor();
});

test("a revocation signs the app out, and a token function carries on past the second that it covers", async (t) => {
  const { alice, bob, direct } = await cast();
  const app = await visit(await profile(t), alice, { conversation: direct });
  await composer(app).waitFor();
  const page = await headless(t, () => server.user(alice, { iat: Math.floor(Date.now() / 1000) }).token);
  await page.evaluate((id) => {
    window.chat = client.open(id);
    // So that it asks for a token as soon as its own is refused.
    setInterval(() => client.request("{ viewer { __typename } }").catch(() => {}), 50);
  }, direct);

  await mutate(null, "revokeSessions", { userId: alice });
  await app.getByText("Sign in through the app that brought you here").waitFor();
  await say(bob, direct, "Still there?");
  await becomes(() => page.evaluate(() => [client.state.status, chat.state.messages.length]), ["live", 1]);
});

test("RESYNCs that keep coming are answered less and less often, and the last one too", async (t) => {
  const { alice } = await cast();
  const page = await headless(
    t,
    () => server.user(alice).token,
    (page) => page.clock.install(),
  );
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.evaluate(() => {
    Object.assign(window, { told: 0, answered: [] });
    client.follow({ refresh: () => answered.push(told), hear() {}, forget() {} });
    const timer = setInterval(() => {
      if (++told === 400) clearInterval(timer);
      client.tell({ reason: "RESYNC" });
    }, 50);
  });
  await page.clock.runFor(26_000);
  const answered = await page.evaluate(() => answered);
  assert.ok(answered.length <= 15, `it checked ${answered.length} times`);
  assert.equal(answered.at(-1), 400);
});
