// The dashboard, as a shop's staff meet it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes,
  cast,
  click,
  composer,
  inLog,
  mutate,
  photo,
  profile,
  read,
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { sideList } from "./steps.mjs";

useStage();

test("a successor sees what was promised and by whom, and whoever left sees nothing", async (t) => {
  const { alice, bob, agent, shop, inquiry } = await cast();
  const context = await profile(t);
  const [first, customer] = [await visit(context, agent), await visit(context, alice, { conversation: inquiry })];
  await sideList(first)
    .getByRole("link", { name: /Alice.*ship abroad.*1 unread.*Waiting for/ })
    .click();
  await write(first, "We will refund you");
  await first.getByLabel("Assignee").selectOption({ label: "Akira" });
  await first.getByLabel("Internal note").check();
  await first.getByRole("textbox", { name: "Note" }).fill("Refund by Friday");
  await click(first, "Save");
  // Not its pending copy, which shows before it is stored.
  await first.locator(".note").getByText("Refund by Friday").waitFor();
  await first.getByRole("button", { name: "In progress 1" }).waitFor();

  await mutate(null, "upsertInbox", {
    id: shop,
    kind: "SHOP",
    name: "Corner Shop",
    members: [{ userId: bob, role: "AGENT" }],
  });
  await first.getByText("not available to you").waitFor();
  await becomes(() => first.getByText(/refund|Alice/i).count(), 0);
  const next = await visit(context, bob, { conversation: inquiry });
  for (const text of [/written by .Akira/, "Refund by Friday", /assigned this to .Akira/, "removed the assignee"])
    await inLog(next, text).waitFor();
  await click(next, "Escalate");
  await inLog(next, "escalated this").waitFor();
  await write(next, "It is on its way");
  await inLog(customer, "It is on its way").waitFor();
  assert.doesNotMatch(await customer.getByRole("main").textContent(), /Akira|Bob|Friday/);
});

test("the overview and a requester's page follow what happens", async (t) => {
  const { alice, manager, shop, inquiry } = await cast();
  const context = await profile(t);
  const page = await visit(context, manager);
  for (let n = 0; n < 6; n++)
    await mutate(alice, "openInquiry", {
      inboxId: shop,
      clientMessageId: `more-${n}`,
      content: { body: `Question ${n}` },
    });
  await page.getByRole("img", { name: /7 opened, 0 solved/ }).waitFor();
  await becomes(
    () => page.getByRole("main").locator(".row .hint").allTextContents(),
    [5, 4, 3, 2, 1].map((n) => `Question ${n}`),
  );
  await sideList(page)
    .getByRole("link", { name: /ship abroad/ })
    .click();
  await becomes(() => read(manager, inquiry, "unreadCount"), { unreadCount: 0 });
  await page.getByRole("link", { name: "Customer" }).click();
  await page.getByRole("link", { name: "Chat 6 unread" }).waitFor();
  assert.match(await page.getByRole("definition").first().textContent(), /\d:\d\d/);
  await say(alice, inquiry, "And another thing");
  await page.getByRole("link", { name: "Chat 7 unread" }).click();
  await page.getByRole("main").getByText("And another thing").waitFor();
});

test("a manager broadcasts and changes the intake", async (t) => {
  const { manager, shop } = await cast();
  const page = await visit(await profile(t), manager, { page: "broadcasts" });
  await page.getByLabel("Announcement").fill("Closed on Monday");
  await click(page, "Send to everyone");
  await page.getByText("Delivered to 1 of 1").waitFor();
  await page.getByRole("link", { name: "Intake" }).click();
  await page.getByLabel("New inquiries").selectOption("EXTERNAL");
  await page.getByLabel("Link").fill("https://example.com/help");
  await click(page, "Save");
  await page.getByText("Saved.").waitFor();
  const { inbox } = await server.backend().graphql(`{ inbox(id: "${shop}") { intake externalContactUrl } }`);
  assert.deepEqual(inbox, { intake: "EXTERNAL", externalContactUrl: "https://example.com/help" });
});

test("a note's draft never becomes a reply, and a message outlasts leaving while its file is on its way", async (t) => {
  const { alice, agent, inquiry } = await cast();
  const page = await visit(await profile(t), agent, { conversation: inquiry });
  await page.getByLabel("Internal note").check();
  await page.getByRole("textbox", { name: "Note" }).fill("Difficult customer");
  await click(page, "Actions");
  await click(page, "Reply");
  assert.equal(await composer(page).inputValue(), "");
  const held = new Promise((resolve) => page.route("**/attachments", resolve));
  await page.locator("input[type=file]").setInputFiles(await photo(page));
  await write(page, "See the photo");
  await page.getByRole("link", { name: "Overview" }).click();
  await (await held).continue();
  await becomes(() => read(alice, inquiry, "lastMessage { body attachments { name } }"), {
    lastMessage: { body: "See the photo", attachments: [{ name: "photo.png" }] },
  });
  await page.goBack();
  await page.getByLabel("Internal note").check();
  assert.equal(await page.getByRole("textbox", { name: "Note" }).inputValue(), "Difficult customer");
});

test("opening an inquiry that was read before clears the badge of its assignment", async (t) => {
  const { manager, agent, inquiry } = await cast();
  await mutate(agent, "markRead", { conversationId: inquiry, sequence: 100 });
  // So long that no message is in view.
  await mutate(manager, "addNote", { conversationId: inquiry, clientNoteId: "1", body: "To hand over\n".repeat(40) });
  await mutate(manager, "assign", { conversationId: inquiry, assigneeId: agent });
  const badge = async () => (await server.user(agent).graphql("{ viewer { unreadNotificationCount } }")).viewer;
  assert.deepEqual(await badge(), { unreadNotificationCount: 1 });
  await visit(await profile(t), agent, { conversation: inquiry });
  await becomes(badge, { unreadNotificationCount: 0 });
});
