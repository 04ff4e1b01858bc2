// How staff sort their day: labels, reply targets, snoozes, transfers, saved replies and being away.

import assert from "node:assert/strict";
import { test } from "node:test";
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
} from "./stage.mjs";
import {
  ask,
  box,
  configure,
  goTo,
  hasFocus,
  hold,
  inStorage,
  outage,
  plain,
  pressKeys,
  refusal,
  report,
  row,
  sideList,
  stored,
} from "./steps.mjs";

useStage();

const MINUTE_MS = 60_000;

const segments = (page) => () => page.getByRole("group", { name: "Status" }).getByRole("button").allTextContents();
const previews = (page) => () => sideList(page).locator(".row .hint").allTextContents();
const suggestions = (page) => () =>
  page.getByRole("group", { name: "Suggestions" }).getByRole("button").allTextContents();
const inquiryField =
  (user, id, name, selection = "") =>
  async () =>
    (await read(user, id, `inquiry { ${name} ${selection} }`)).inquiry[name];
const unreadNotifications = (user) => async () =>
  (await server.user(user).graphql("{ viewer { unreadNotificationCount } }")).viewer.unreadNotificationCount;

test("labels are put on from the keyboard, filter the queue, and are hidden from the shop if the team says so", async (t) => {
  const { bob, agent, support, shop, inquiry } = await cast();
  const other = await ask(bob, shop, "Second question");
  await mutate(agent, "setLabel", { conversationId: other, name: "Refund", applied: true });
  await mutate(support, "setLabel", { conversationId: other, name: "slow shop", applied: true, teamOnly: true });
  const context = await profile(t);
  const page = await visit(context, agent, { conversation: inquiry });
  const labels = inquiryField(support, inquiry, "labels", "{ name teamOnly }");
  await composer(page).waitFor();
  await pressKeys(page, "Escape", "t");
  await becomes(suggestions(page), ["Refund"]);
  assert.equal(await page.getByLabel("Hide it from").count(), 0);
  await page.keyboard.type("<b>VIP</b>");
  await page.reload();
  await page.getByLabel("New label").press("Enter");
  await row(page, /ship abroad.*<b>VIP<\/b>/).waitFor();
  await inLog(page, /Akira. added the label “.<b>VIP<\/b>.”/).waitFor();

  const release = await hold(page, "mutation SetLabel");
  await click(page, "Refund");
  await page.getByRole("button", { name: /Remove the label “.<b>VIP/ }).click();
  await becomes(() => page.getByRole("main").locator(".tag.label").allTextContents(), ["Refund"]);
  release();
  await becomes(labels, [{ name: "Refund", teamOnly: false }]);
  await inLog(page, "removed the label").waitFor();
  await pressKeys(page, "Escape", "r");
  assert.ok(await hasFocus(composer(page))());
  assert.equal(await page.getByLabel("New label").count(), 0);

  const team = await visit(context, support, { desk: shop, conversation: inquiry });
  await click(team, "Labels");
  await team.getByLabel("Hide it from").check();
  await becomes(suggestions(team), ["slow shop"]);
  await team.getByLabel("New label").fill("watch");
  await click(team, "Add");
  await inLog(team, /Team only.*added the label “.watch/).waitFor();
  await sideList(team)
    .getByLabel(/^Label/)
    .selectOption("slow shop");
  await becomes(previews(team), ["Second question"]);
  assert.deepEqual(await segments(team)(), ["Waiting", "In progress", "Snoozed", "Solved"]);
  await page.reload();
  await inLog(page, "removed the label").waitFor();
  await row(page, /Second question.*Refund/).waitFor();
  assert.doesNotMatch(await page.locator("body").textContent(), /slow shop|watch/);
});

test("the time left to reply runs down by itself, and what is overdue can be listed", async (t) => {
  const { alice, bob, agent, shop } = await cast();
  await configure(shop, { replyWithinSeconds: 1 });
  await ask(bob, shop, "Late question");
  await configure(shop, { replyWithinSeconds: 3630 });
  await ask(alice, shop, "Fresh question");
  const context = await profile(t);
  await context.clock.install();
  const page = await visit(context, agent, { view: "notifications" });
  await row(page, /Late question.*Overdue/).waitFor();
  await goTo(page, {});
  await row(page, /Fresh question.*(1 hr|59 min). left to reply/).waitFor();
  await page.getByRole("button", { name: /^Solved/ }).click();
  await page.getByLabel("Show").selectOption("overdue");
  await becomes(previews(page), ["Late question"]);
  await page.getByLabel("Show").selectOption("");
  await row(page, /Fresh question/).waitFor();

  // With the server out of reach, nothing but the clock can change a row.
  await outage(context);
  await context.clock.setSystemTime(Date.now() + 40 * MINUTE_MS);
  await row(page, /Fresh question.*Waiting for .4\d min.*[12]\d min. left to reply/).waitFor();
  await context.clock.setSystemTime(Date.now() + 71 * MINUTE_MS);
  await row(page, /Fresh question.*Overdue by .1\d min/).waitFor();
});

test("the snoozed leave the queue and its counts, and come back when they wake", async (t) => {
  const { alice, bob, agent, support, shop, inquiry } = await cast();
  const answered = await ask(bob, shop, "Second question");
  await say(agent, answered, "Let me check");
  await mutate(agent, "snooze", { conversationId: answered, until: "2099-01-01T00:00:00Z" });
  const page = await visit(await profile(t, { timezoneId: "Asia/Tokyo" }), agent, { conversation: inquiry });
  const until = inquiryField(agent, inquiry, "snoozedUntil");
  await becomes(segments(page), ["Waiting 1", "In progress 0", "Snoozed 1", "Solved 0"]);
  await composer(page).waitFor();
  await pressKeys(page, "Escape", "z", "Enter");
  await becomes(segments(page), ["Waiting 0", "In progress 0", "Snoozed 2", "Solved 0"]);
  assert.ok(Math.abs(Date.parse(await until()) - Date.now() - 60 * MINUTE_MS) < MINUTE_MS);
  await becomes(previews(page), []);
  await inLog(page, "snoozed this until").waitFor();
  await pressKeys(page, "Escape", "w");
  await becomes(previews(page), ["Do you ship abroad?"]);
  await inLog(page, /Akira. ended the snooze/).waitFor();

  await click(page, "Snooze");
  await page.getByLabel("Or until").fill("2020-01-01T09:00");
  await click(page, "Snooze until then");
  await page.getByText("Choose a time in the future.").waitFor();
  await page.getByLabel("Or until").fill("2098-03-04T18:30");
  await click(page, "Snooze until then");
  await becomes(async () => Date.parse(await until()), Date.parse("2098-03-04T09:30:00Z"));
  await click(page, "Snoozed 2");
  await row(page, /ship abroad.*Snoozed until .*Mar 4/).waitFor();
  await say(alice, inquiry, "Any news?");
  await becomes(previews(page), ["Let me check"]);
  await mutate(support, "setEscalated", { conversationId: inquiry, escalated: true });
  await page.getByRole("button", { name: "Snooze", exact: true }).waitFor({ state: "detached" });

  await becomes(unreadNotifications(agent), 0);
  await mutate(agent, "snooze", { conversationId: answered, until: new Date(Date.now() + 4000).toISOString() });
  await goTo(page, { view: "notifications" });
  await row(page, /The snooze ended/).waitFor();
  await goTo(page, { conversation: answered });
  await inLog(page, "The snooze ended").waitFor();
  await becomes(unreadNotifications(agent), 0);
});

test("with more than a page of the waiting snoozed, the queue shows no count that could be wrong", async (t) => {
  const { bob, agent, shop } = await cast();
  for (let count = 0; count < 101; count++)
    await mutate(agent, "snooze", {
      conversationId: await ask(bob, shop, `No. ${count}`),
      until: "2099-01-01T00:00:00Z",
    });
  const page = await visit(await profile(t), agent);
  await becomes(previews(page), ["Do you ship abroad?"]);
  await becomes(segments(page), ["Waiting", "In progress", "Snoozed 101", "Solved 0"]);
});

test("a transfer names the team first, follows what was written, and takes that inquiry alone", async (t) => {
  const { alice, bob, manager, support, team, inquiry } = await cast();
  const billing = `${team}-billing`;
  await mutate(null, "upsertInbox", {
    id: billing,
    kind: "TEAM",
    name: "Billing",
    members: [{ userId: manager, role: "AGENT" }],
  });
  const [moved, kept] = [await ask(alice, team, "Charged twice"), await ask(bob, team, "Locked out")];
  const page = await visit(await profile(t, { dialogs: false }), support, { conversation: kept });
  const asked = [];
  page.on("dialog", (dialog) => (asked.push(plain(dialog.message())) > 1 ? dialog.accept() : dialog.dismiss()));
  await composer(page).fill("A draft that stays");
  await row(page, /Charged twice/).click();
  await inLog(page, "Charged twice").waitFor();
  const release = await hold(page, "mutation Send(");
  await composer(page).fill("Billing will help you");
  await pressKeys(page, "Enter");
  await becomes(() => composer(page).inputValue(), "");
  await composer(page).fill("Half a thought");
  await pressKeys(page, "Escape", "m");
  const teams = page.getByRole("group", { name: "Teams" });
  await teams.getByRole("button", { name: "Billing" }).waitFor();
  assert.ok(await hasFocus(teams)());
  await page.keyboard.press("Tab");
  assert.ok(await hasFocus(teams.getByRole("button").first())());
  for (const count of [1, 2]) {
    await teams.getByRole("button", { name: "Billing" }).press("Enter");
    await becomes(() => asked.length, count);
  }
  assert.match(asked[0], /Transfer this to Billing\?.*not sent may be lost/s);
  release();
  await page.getByText("not available to you").waitFor();
  await becomes(previews(page), ["Locked out"]);
  assert.deepEqual(await stored(alice, moved), ["Charged twice", "Billing will help you"]);
  assert.ok(!(await inStorage(page)).includes(moved));
  await row(page, /Locked out/).click();
  assert.equal(await composer(page).inputValue(), "A draft that stays");

  await mutate(null, "setModerationInbox", { inboxId: team });
  for (const [conversation, text] of [
    [inquiry, "ship abroad"],
    [await report(alice, { userId: bob }), "Please look"],
  ]) {
    await goTo(page, { conversation });
    await inLog(page, text).waitFor();
    assert.deepEqual(await page.locator("dengon-triage button").allTextContents(), ["Labels", "Snooze"]);
  }
  await goTo(page, { token: server.user(manager).token, view: "notifications" });
  await row(page, /Transferred to your team/).click();
  await inLog(page, /Sonja. transferred this to .Billing/).waitFor();
});

test("the teams on offer follow a colleague's transfer, and an unsent edit is warned of", async (t) => {
  const { alice, support, team } = await cast();
  const returns = `${team}-returns`;
  const members = [{ userId: support, role: "AGENT" }];
  await mutate(null, "upsertInbox", { id: returns, kind: "TEAM", name: "Returns", members });
  await mutate(null, "upsertInbox", { id: team, kind: "TEAM", name: "First line", members });
  const conversation = await ask(alice, team, "Wrong size");
  const page = await visit(await profile(t, { dialogs: false }), support, { conversation });
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await intercept(page, "mutation Send(", (route) => route.fulfill(refusal("BAD_USER_INPUT")));
  await composer(page).pressSequentially("Send it back\n");
  await click(page, "Edit");
  await box(page).fill("Please send it back");
  await click(page, "Transfer");
  const offer = (name) => page.getByRole("group", { name: "Teams" }).getByRole("button", { name });
  await offer("Returns").click();
  assert.match(asked[0], /not sent may be lost/);
  await mutate(null, "transferInquiry", { conversationId: conversation, inboxId: returns });
  await offer("First line").waitFor();
  assert.equal(await offer("Returns").count(), 0);
});

test("a slash offers the saved replies, and leaves an input method and other slashes alone", async (t) => {
  const { alice, agent, shop, inquiry } = await cast();
  const save = (title, body) => mutate(agent, "upsertSavedReply", { inboxId: shop, title, body });
  await save("Shipping", "Dear {{requester}}, <i>{{inbox}}</i> ships abroad.");
  await save("送料", "送料は無料です。");
  const context = await profile(t);
  const release = await hold(context, "query SavedReplies");
  const page = await visit(context, agent, { conversation: inquiry });
  const offered = () => page.getByRole("listbox", { name: "Saved replies" }).locator("span").allTextContents();
  await composer(page).pressSequentially("/ship\n");
  await page.locator(".picker").getByText("Loading…").waitFor();
  release();
  await becomes(offered, ["Shipping"]);
  await page.keyboard.press("Enter");
  const filled = "Dear Alice, <i>Corner Shop</i> ships abroad.";
  assert.equal(await composer(page).inputValue(), filled);
  await page.keyboard.press("Enter");

  const ordinary = ["/ship/rates", "/ship it", "/nothing", "See /ship"];
  for (const text of ordinary) await composer(page).pressSequentially(`${text}\n`);
  await becomes(() => stored(alice, inquiry), ["Do you ship abroad?", filled, ...ordinary]);

  await save("Thanks", "Thank you.");
  await composer(page).pressSequentially("/");
  await becomes(offered, ["Shipping", "Thanks", "送料"]);
  await composer(page).fill("／送");
  await becomes(offered, ["送料"]);
  for (const composing of [{ isComposing: true }, { keyCode: 229 }])
    await composer(page).dispatchEvent("keydown", { key: "Enter", ...composing });
  assert.equal(await composer(page).inputValue(), "／送");
  await page.getByRole("option", { name: /送料/ }).click();
  await page.reload();
  assert.equal(await composer(page).inputValue(), "送料は無料です。");
});

test("whoever is away says so with a switch, and colleagues see it where they assign", async (t) => {
  const { manager, agent, inquiry } = await cast();
  const context = await profile(t);
  const page = await visit(context, agent);
  const away = async () => (await server.user(agent).graphql("{ viewer { away } }")).viewer.away;
  await page.getByRole("switch", { name: "Away" }).check();
  await becomes(away, true);
  const colleague = await visit(context, manager, { conversation: inquiry });
  const assignees = async () =>
    (await colleague.getByLabel("Assignee").getByRole("option").allTextContents()).map(plain).sort();
  await becomes(assignees, ["Akira (away)", "Marek", "Nobody"]);
  await page.reload();
  await page.getByRole("switch", { checked: true }).uncheck();
  await becomes(away, false);
});
