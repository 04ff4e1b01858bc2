// The page on which an inbox is set up.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, cast, click, mutate, profile, server, useStage, visit } from "./stage.mjs";
import { configure, goTo, hold, NO_PHONES, refusePhones, within } from "./steps.mjs";

useStage();

const HOURS = "hours { timeZone spans { day opens closes } closedDates }";
const SETTINGS =
  "settings { closedMessage replyWithinSeconds solveAfterSeconds escalateAfterSeconds autoAssign asksForRating }";

const inbox = async (id, selection) =>
  (await server.backend().graphql(`{ inbox(id: "${id}") { ${selection} } }`)).inbox;
const group = (page, name) => page.getByRole("group", { name, exact: true });
const faultBy = (page, label) => page.locator(".setting").filter({ hasText: label }).getByRole("alert");

async function save(page) {
  await click(page, "Save");
  await page.getByText("Saved.", { exact: true }).waitFor();
}

test("a shop's owner fills it in, across a reload, and is told by the field what is refused", async (t) => {
  const { manager, shop } = await cast();
  await refusePhones();
  const page = await visit(await profile(t, { timezoneId: "Asia/Tokyo" }), manager);
  await page.getByRole("link", { name: "Inbox settings" }).click();
  await page.getByLabel("Open only at certain hours").check();
  assert.equal(await page.getByLabel("Time zone").inputValue(), "Asia/Tokyo");
  assert.equal(await page.getByLabel("Escalate from shops").count(), 0);
  const remove = (day) => group(page, day).getByRole("button", { name: "Remove these hours" }).click();
  for (const day of ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]) await remove(day);
  await click(page, "Save");
  await faultBy(page, "Time zone").getByText("at least one day").waitFor();

  for (const day of ["Friday", "Friday", "Saturday"])
    await group(page, day).getByRole("button", { name: "Add hours" }).click();
  await group(page, "Friday").getByLabel("Opens").last().fill("20:00");
  await group(page, "Friday").getByLabel("Closes").last().fill("02:00");
  await page.getByRole("button", { name: /^Copy .Friday/ }).click();
  await group(page, "Saturday").getByText("Closes on the next day").waitFor();
  await click(page, "Add a date");
  await page.getByLabel("Closed date").fill("2099-01-02");
  await page.getByLabel("Automatic reply").fill("Call 555-0100");
  await group(page, "Reply within").getByRole("spinbutton").fill("1.5");
  await group(page, "Solve automatically after").getByRole("spinbutton").fill("0");
  await group(page, "Solve automatically after").getByLabel("Unit").selectOption("days");
  for (const label of ["Assign inquiries automatically", "Ask customers for a rating"])
    await page.getByLabel(label).check();
  await page.reload();
  await page.getByText("Not saved yet.").waitFor();

  await page.getByLabel("Automatic reply").fill("We are closed.");
  await click(page, "Save");
  await faultBy(page, "Solve automatically").getByText("between one second and one year").waitFor();
  await group(page, "Solve automatically after").getByRole("spinbutton").fill("3");
  await page.getByLabel("Automatic reply").fill("Call 555-0100");
  await page.getByLabel("Ask customers for a rating").press("Enter");
  await faultBy(page, "Automatic reply").getByText(NO_PHONES).waitFor();
  assert.ok(await within(page.getByText(NO_PHONES)));
  await page.getByLabel("Automatic reply").fill("We are closed.");
  await save(page);
  const spans = ["FRIDAY", "SATURDAY"].flatMap((day) => [
    { day, opens: "09:00", closes: "17:00" },
    { day, opens: "20:00", closes: "02:00" },
  ]);
  assert.deepEqual(await inbox(shop, `${HOURS} ${SETTINGS}`), {
    hours: { timeZone: "Asia/Tokyo", spans, closedDates: ["2099-01-02"] },
    settings: {
      closedMessage: "We are closed.",
      replyWithinSeconds: 5400,
      solveAfterSeconds: 3 * 86_400,
      escalateAfterSeconds: null,
      autoAssign: true,
      asksForRating: true,
    },
  });
});

test("a save changes only what was touched, and keeps what is typed while it is on its way", async (t) => {
  const { manager, team } = await cast();
  await mutate(null, "upsertInbox", {
    id: team,
    kind: "TEAM",
    name: "Help Desk",
    members: [{ userId: manager, role: "MANAGER" }],
  });
  const hours = { timeZone: "Europe/Berlin", spans: [{ day: "MONDAY", opens: "18:00", closes: "26:00" }] };
  await configure(team, { hours, closedMessage: "Closed.", replyWithinSeconds: 90, solveAfterSeconds: 3600 });
  const page = await visit(await profile(t), manager, { desk: team, page: "settings" });
  const amount = (name) => group(page, name).getByRole("spinbutton");
  assert.equal(await group(page, "Monday").getByLabel("Closes").inputValue(), "02:00");
  assert.equal(await group(page, "Reply within").getByLabel("Unit").inputValue(), "seconds");
  await amount("Escalate from shops after").fill("24");
  await amount("Solve automatically after").fill("");
  await configure(team, { autoAssign: true, escalateAfterSeconds: 60 });
  await page.reload();
  await page.getByText("A colleague has changed the same settings").waitFor();

  const release = await hold(page, "mutation ConfigureInbox");
  await click(page, "Save");
  await page.getByText("Saving…").waitFor();
  await page.getByLabel("Automatic reply").fill("");
  await page.getByLabel("Open only at certain hours").uncheck();
  release();
  await page.getByText("Not saved yet.").waitFor();
  const settings = {
    replyWithinSeconds: 90,
    solveAfterSeconds: null,
    escalateAfterSeconds: 86_400,
    autoAssign: true,
    asksForRating: false,
  };
  assert.deepEqual(await inbox(team, SETTINGS), { settings: { ...settings, closedMessage: "Closed." } });
  await save(page);
  assert.deepEqual(await inbox(team, `${HOURS} ${SETTINGS}`), {
    hours: null,
    settings: { ...settings, closedMessage: null },
  });
});

test("an agent keeps the saved replies but not the rest, and the supervising team only reads", async (t) => {
  const { agent, support, shop } = await cast();
  await mutate(agent, "upsertSavedReply", { inboxId: shop, title: "Old", body: "Out of date" });
  const page = await visit(await profile(t), agent, { page: "settings" });
  const replies = async () => (await inbox(shop, "savedReplies { title body }")).savedReplies;
  const [title, text] = ["Title", "Text"].map((name) => page.getByRole("textbox", { name }));
  assert.ok(await page.getByLabel("Ask customers for a rating").isDisabled());
  await click(page, "New saved reply");
  await title.fill("Hello");
  await text.fill("Dear {{name}}");
  await page.reload();
  await click(page, "Save the reply");
  await page.getByText("Only these can stand in double braces").waitFor();
  await text.fill("Dear ");
  await click(page, "Customer's name");
  await click(page, "Save the reply");
  await title.waitFor({ state: "detached" });
  await page.getByRole("button", { name: /Edit “.Hello/ }).click();
  await title.fill("Greeting");
  await click(page, "Save the reply");
  await title.waitFor({ state: "detached" });
  await page.getByRole("button", { name: /Delete “.Old/ }).click();
  await becomes(replies, [{ title: "Greeting", body: "Dear {{requester}}" }]);

  await goTo(page, { token: server.user(support).token, desk: shop, page: "settings" });
  await page.getByRole("button", { name: "New saved reply" }).waitFor({ state: "detached" });
  await page.getByText("Dear {{requester}}").waitFor();
  await page.getByLabel("Ask customers for a rating").waitFor();
  assert.equal(await page.getByRole("main").locator(":is(button, input, select, textarea):enabled").count(), 0);
});

test("a colleague's change is not overwritten unasked, even one made a moment ago", async (t) => {
  const { manager, shop } = await cast();
  const reply = (body) => mutate(null, "upsertSavedReply", { inboxId: shop, title: "Hello", body });
  await reply("At first");
  const page = await visit(await profile(t, { dialogs: false }), manager, { page: "settings" });
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.message()) && dialog.dismiss());
  await page.getByRole("button", { name: /Edit “.Hello/ }).click();
  await page.getByRole("textbox", { name: "Text" }).fill("Mine");
  await reply("Theirs");
  await click(page, "Save the reply");
  await becomes(() => asked.length, 1);
  assert.match(asked[0], /A colleague has changed/);

  await group(page, "Reply within").getByRole("spinbutton").fill("2");
  // So that the form cannot learn of it before Save is pressed.
  const release = await hold(page, "query InboxSettings");
  await configure(shop, { replyWithinSeconds: 60 });
  await click(page, "Save");
  release();
  await page.getByText("A colleague has changed the same settings").waitFor();
  const stored = await inbox(shop, "savedReplies { body } settings { replyWithinSeconds }");
  assert.deepEqual(stored, { savedReplies: [{ body: "Theirs" }], settings: { replyWithinSeconds: 60 } });
});

test("a closing time that is typed keeps a span of over 24 hours so, and makes no other one so", async (t) => {
  const { manager, shop } = await cast();
  const spans = (monday, tuesday) => [
    { day: "MONDAY", opens: "09:00", closes: monday },
    { day: "TUESDAY", opens: "09:00", closes: tuesday },
  ];
  await configure(shop, { hours: { timeZone: "UTC", spans: spans("34:00", "24:00") } });
  const page = await visit(await profile(t), manager, { page: "settings" });
  for (const day of ["Monday", "Tuesday"]) await group(page, day).getByLabel("Closes").pressSequentially("11");
  await save(page);
  assert.deepEqual((await inbox(shop, HOURS)).hours.spans, spans("35:00", "11:00"));
});
