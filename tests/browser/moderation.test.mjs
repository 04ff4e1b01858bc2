// Reports, an inbox's blocks and the team's own notes, in the dashboard.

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
  opened,
  photo,
  profile,
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { attach, box, goTo, moderated, refusal, report, row, stored } from "./steps.mjs";

useStage();

const suspensionOf = async (id) =>
  (await server.backend().graphql(`{ user(id: "${id}") { suspension { until reason } } }`)).user.suspension;

async function notes(conversationId) {
  const query = `{ inquiryLog(conversationId: "${conversationId}") { nodes { body teamOnly } } }`;
  return (await server.backend().graphql(query)).inquiryLog.nodes;
}

test("a report shows its evidence, which stays when the message is removed", async (t) => {
  const { alice, bob, agent, support, direct } = await moderated();
  const context = await profile(t, { dialogs: false });
  const sender = await visit(context, bob, { conversation: direct });
  await write(sender, "Hello there");
  await attach(sender, await photo(sender));
  await write(sender, "Pay at https://example.com/pay");
  await sender.locator("[data-sequence='2']").waitFor();
  await report(alice, { messageId: (await stored(alice, direct, "id"))[1].id });
  await report(agent, { userId: bob }, "SPAM");

  const page = await visit(context, support);
  await row(page, /Akira.*Report: .Spam/).waitFor();
  await row(page, /Alice.*Report: .Scam/).click();
  const panel = page.locator("dengon-moderation");
  await becomes(() => panel.getByRole("definition").allTextContents(), [`Bob ${bob}`, "2"]);
  const reported = panel.getByRole("article").filter({ hasText: "https://example.com/pay" });
  assert.equal(await reported.getByRole("link").count(), 0);

  page.once("dialog", (dialog) => dialog.dismiss());
  await click(page, "Remove message");
  await panel.getByText("Messages before it (1)").click();
  await panel.getByText("Hello there").waitFor();
  assert.deepEqual(await stored(alice, direct), ["Hello there", "Pay at https://example.com/pay"]);
  page.once("dialog", (dialog) => dialog.accept());
  await reported.getByRole("button", { name: "Remove message" }).click();
  await inLog(page, /Sonja. removed a reported message/).waitFor();
  await inLog(sender, "A moderator removed this message.").waitFor();
  await row(sender, /A moderator removed/).waitFor();
  await page.reload();
  await reported.getByText("Removed").waitFor();
  await reported.getByRole("img", { name: "photo.png" }).waitFor();
});

test("a removal that has failed says which, and is not hidden by another", async (t) => {
  const { alice, bob, support, direct } = await moderated();
  await say(bob, direct, "Buy now");
  const conversation = await report(alice, { messageId: await say(bob, direct, "Buy now") });
  const page = await visit(await profile(t), support, { conversation });
  let removals = 0;
  await intercept(page, "removeReportedMessage(", (route) =>
    removals++ > 0 ? route.continue() : route.fulfill(refusal("FORBIDDEN")),
  );
  const asked = page.waitForEvent("dialog");
  await click(page, "Remove message");
  assert.match((await asked).message(), /“Buy now”/);
  const failure = inLog(page, /Not done.*Remove the message by .Bob/);
  await failure.waitFor();
  await page.getByText("Messages before it (1)").click();
  await page.getByRole("button", { name: "Remove message" }).first().click();
  await page.locator(".evidence").getByText("Removed", { exact: true }).waitFor();
  assert.equal(await failure.count(), 1);
  await click(page, "Remove message");
  await failure.waitFor({ state: "detached" });
});

test("a moderator suspends from a report and lifts from the appeal, but cannot lift the backend's", async (t) => {
  const { alice, bob, support, team } = await moderated();
  const conversation = await report(alice, { userId: bob });
  const page = await visit(await profile(t), support, { conversation });
  await click(page, "Suspend…");
  await page.getByLabel("Duration").selectOption("30");
  await page.getByLabel("Reason").fill("Fraud");
  await page.reload();
  await page.getByRole("button", { name: /^Suspend .Bob/ }).click();
  await page.getByText(/Bob. is suspended until/).waitFor();
  const { until, reason } = await suspensionOf(bob);
  assert.deepEqual([Math.round((Date.parse(until) - Date.now()) / 86_400_000), reason], [30, "Fraud"]);

  const appeal = await opened(bob, "openInquiry", { inboxId: team, clientMessageId: "1", content: { body: "Sorry" } });
  await goTo(page, { conversation: appeal });
  await inLog(page, "Sorry").waitFor();
  await click(page, "Lift");
  await becomes(() => suspensionOf(bob), null);

  await mutate(null, "setSuspension", { userId: bob, suspended: true });
  await goTo(page, { conversation });
  await page.getByText("only it can lift it").waitFor();
  assert.equal(await page.getByRole("button", { name: "Lift" }).count(), 0);
});

test("a manager blocks and unblocks a customer, and both sides are told why they cannot write", async (t) => {
  const { alice, manager, agent, shop, inquiry } = await cast();
  const context = await profile(t);
  const [page, colleague] = [
    await visit(context, manager, { conversation: inquiry }),
    await visit(context, agent, { conversation: inquiry }),
  ];
  for (const staff of [page, colleague]) await click(staff, "Options");
  await colleague.getByLabel("Notify me of").waitFor();
  assert.equal(await colleague.getByRole("button", { name: /^Block/ }).count(), 0);
  await page.getByRole("button", { name: /^Block .Alice/ }).click();
  await colleague.getByText("This inbox has blocked this customer").waitFor();
  await page.getByRole("button", { name: /^Unblock .Alice/ }).waitFor();

  const customer = await visit(context, alice, { inbox: shop });
  await write(customer, "Hello?");
  await customer.getByText("Not sent. This inbox is not taking your messages now.").waitFor();
  await click(customer, "Discard");
  await goTo(customer, { conversation: inquiry });
  await customer.locator(".refusal").getByText("This inbox is not taking your messages now.").waitFor();

  await page.getByRole("link", { name: "Blocks" }).click();
  await page.getByRole("heading", { name: "Blocked customers" }).waitFor();
  await page.getByRole("button", { name: /^Unblock .Alice/ }).click();
  await page.getByText("This inbox has blocked nobody.").waitFor();
  await composer(colleague).waitFor();
});

test("a team-only note stays so as a draft, in the outbox and when it is mended", async (t) => {
  const { agent, support, inquiry } = await cast();
  const context = await profile(t);
  const [page, shop] = [
    await visit(context, support, { conversation: inquiry }),
    await visit(context, agent, { conversation: inquiry }),
  ];
  for (const staff of [page, shop]) await staff.getByLabel("Internal note").check();
  await box(page).fill("Watch this shop");
  await page.getByLabel("Team only").check();
  assert.equal(await shop.getByLabel("Team only").count(), 0);

  let answer = (route) => route.abort();
  await intercept(page, "addNote(", (route) => answer(route));
  await page.reload();
  await page.getByText(/Corner Shop. will not see this note/).waitFor();
  await page.getByRole("textbox", { name: "Team-only note" }).press("Enter");
  await page.getByLabel("Team only").uncheck();
  await page.reload();
  await page.locator(".pending").getByText("Team only").waitFor();
  answer = (route) => route.fulfill(refusal("BAD_USER_INPUT"));
  await click(page, "Edit");
  answer = (route) => route.continue();
  await page.getByRole("textbox", { name: "Team-only note" }).fill("Watch this shop closely");
  await click(page, "Save");
  await box(page).fill("For the shop too");
  await click(page, "Save");
  await becomes(
    () => notes(inquiry),
    [
      { body: "Watch this shop closely", teamOnly: true },
      { body: "For the shop too", teamOnly: false },
    ],
  );
  await becomes(() => page.locator(".note.team-only .text").allTextContents(), ["Watch this shop closely"]);
  await becomes(() => shop.locator(".note .text").allTextContents(), ["For the shop too"]);
});

test("a team-only draft does not become the shop's when its writer leaves the team", async (t) => {
  const { support, shop, team, inquiry } = await cast();
  await mutate(null, "setInboxMember", { inboxId: shop, userId: support, role: "AGENT" });
  const page = await visit(await profile(t), support, { conversation: inquiry });
  await page.getByLabel("Internal note").check();
  await page.getByLabel("Team only").check();
  await box(page).fill("Watch this shop");
  await mutate(null, "removeInboxMember", { inboxId: team, userId: support });
  await page.reload();
  await box(page).press("Enter");
  await inLog(page, "You are not allowed to do that.").waitFor();
  assert.deepEqual(await notes(inquiry), []);
});

test("only its author can delete a note, and it goes from the other open screens", async (t) => {
  const { agent, support, inquiry } = await cast();
  await mutate(agent, "addNote", { conversationId: inquiry, clientNoteId: "1", body: "Her card number" });
  const context = await profile(t);
  const [page, other] = [
    await visit(context, agent, { conversation: inquiry }),
    await visit(context, support, { conversation: inquiry }),
  ];
  await inLog(other, "Her card number").waitFor();
  assert.equal(await other.getByRole("button", { name: "Delete note" }).count(), 0);
  await click(page, "Delete note");
  for (const staff of [page, other]) {
    await inLog(staff, "This note was deleted.").waitFor();
    assert.equal(await staff.getByText(/card number|Delete note/).count(), 0);
  }
});
