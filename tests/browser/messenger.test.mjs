// The messenger, as its users meet it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  address,
  becomes,
  cast,
  click,
  composer,
  inLog,
  intercept,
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
import { act } from "./steps.mjs";

useStage();

test("a link signs in and clears its token, and four tabs of two people all send", async (t) => {
  const { alice, bob, direct } = await cast();
  const context = await profile(t);
  const tabs = [await visit(context, alice, { user: bob })];
  for (const user of [bob, alice, bob]) tabs.push(await visit(context, user, { conversation: direct }));
  for (const [n, tab] of tabs.entries()) await write(tab, `From tab ${n}`);
  await tabs[0].reload();
  for (const tab of tabs) await becomes(() => inLog(tab, "From tab").count(), 4);
  assert.deepEqual(await tabs[0].locator(".ours .text").allTextContents(), ["From tab 0", "From tab 2"]);
  assert.deepEqual([tabs[0].url().includes("token"), await context.cookies()], [false, []]);
  for (const hash of ["", "#token=wrong"]) {
    const stranger = await context.newPage();
    await stranger.goto(`${address()}/${hash}`);
    await stranger.getByText("Sign in through").waitFor();
  }
});

test("a send whose response is lost shows once, and text is only text", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  await intercept(page, "mutation Send(", async (route) => {
    await route.fetch();
    await route.abort();
  });
  const text = '<img src=x onerror="alert(1)"> {0} $&';
  await composer(page).fill(text);
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  assert.equal(await composer(page).inputValue(), text);
  await composer(page).press("Enter");
  await becomes(() => page.locator("[data-sequence] .text").allTextContents(), [text]);
  await becomes(() => page.getByRole("article").count(), 1);
});

test("replies, reactions, the pin, stickers, typing, receipts, edits and deletions show on both sides", async (t) => {
  const { alice, bob, direct } = await cast();
  const stickers = [{ id: "sun", imageUrl: "https://example.com/sun.svg", altText: "A sun" }];
  await mutate(null, "upsertStickerSet", { id: "weather", name: "Weather", enabledByDefault: true, stickers });
  const context = await profile(t);
  const [hers, his] = [
    await visit(context, alice, { conversation: direct }),
    await visit(context, bob, { conversation: direct }),
  ];
  await write(hers, "Lunch at one?");
  await inLog(hers, /Read by .Bob/).waitFor();
  await act(his, "Lunch", "Reply");
  await composer(his).fill("Yes");
  await hers.getByText(/Bob. is typing/).waitFor();
  await composer(his).press("Enter");
  await act(his, "Lunch", "👍");
  await hers.getByRole("button", { name: "👍 1" }).waitFor();
  await act(hers, "Lunch", "Edit");
  await write(hers, "Lunch at two?");
  await act(hers, "Lunch at two?", "Pin");
  await his.getByRole("button", { name: "Pinned Lunch at two?" }).waitFor();
  await click(his, "Stickers");
  await click(his, "A sun");
  await hers.getByRole("log").getByAltText("A sun").waitFor();
  await act(hers, "Lunch", "Delete");
  await inLog(his, "Reply to a deleted message").waitFor();
  await becomes(() => his.getByText("Lunch").count(), 0);
});

test("files come by picker, paste and drop, and only safe types are shown", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  await composer(page).waitFor();
  await page.locator("input[type=file]").setInputFiles(await photo(page));
  await composer(page).evaluate((field) => {
    const holding = (name) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["<script>alert(1)</script>"], name, { type: "text/html" }));
      return transfer;
    };
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("pasted.html"), bubbles: true }));
    field.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("dropped.svg"), bubbles: true }));
  });
  await click(page, "Send");
  const shown = () =>
    page
      .getByRole("log")
      .getByAltText("photo.png")
      .evaluate((image) => [image.src.slice(0, 5), image.naturalWidth]);
  await becomes(shown, ["blob:", 300]);
  await inLog(page, "dropped.svg").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), inLog(page, "pasted.html").click()]);
  assert.equal(await readFile(await download.path(), "utf8"), "<script>alert(1)</script>");
});

test("an inquiry starts as the intake says, and its requester mentions the team and solves it", async (t) => {
  const { alice, bob, shop, team } = await cast();
  const context = await profile(t);
  await mutate(null, "setInboxMember", { inboxId: shop, userId: bob, role: "AGENT" });
  const page = await visit(context, bob, { inbox: shop });
  await page.getByLabel("Subject").fill("Opening hours");
  await write(page, "When do you open?");
  await inLog(page, "When do you open?").waitFor();
  await page.getByLabel("Write as").selectOption({ label: "Corner Shop" });
  await page.getByLabel(/Mention/).check();
  await write(page, "Asking the team");
  await page.locator("[data-sequence='2']").waitFor();
  await page.getByRole("main").getByLabel("Status").selectOption("SOLVED");
  const id = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("conversation");
  await becomes(
    () => read(bob, id, "inquiry { status subject } lastMessage { actingAs { type } mentions { subjectId } }"),
    {
      inquiry: { status: "SOLVED", subject: "Opening hours" },
      lastMessage: { actingAs: { type: "INBOX" }, mentions: [{ subjectId: team }] },
    },
  );
  await mutate(null, "setIntake", { inboxId: shop, intake: "EXTERNAL", externalContactUrl: "mailto:shop@example.com" });
  const outside = await visit(context, alice, { inbox: shop });
  assert.equal(await outside.getByRole("link", { name: /^Contact/ }).getAttribute("href"), "mailto:shop@example.com");
  await mutate(null, "setIntake", { inboxId: shop, intake: "CLOSED" });
  await (await visit(context, alice, { inbox: shop })).getByText("takes no new inquiries").waitFor();
});

test("a new group, search, notifications, blocks and receive settings", async (t) => {
  const { alice, bob, agent, direct } = await cast();
  await mutate(agent, "createGroup", { key: "1", title: "Club", memberIds: [alice] });
  await say(bob, direct, "店舗で会いましょう");
  const page = await visit(await profile(t), alice);
  const go = (name) => page.getByRole("link", { name }).first().click();
  await go("New conversation");
  for (const name of ["Akira", "Bob"]) await page.getByRole("checkbox", { name }).check();
  await page.getByLabel("Group name").fill("Picnic");
  await click(page, "Create group");
  await page.getByRole("heading", { name: "Picnic" }).waitFor();
  await go("Activity");
  await page.getByRole("link", { name: /店舗.*Unread/ }).waitFor();
  await click(page, "Mark all read");
  await page.getByRole("link", { name: "Activity", exact: true }).waitFor();
  await go("Search");
  await page.getByRole("searchbox").fill("店");
  await page.waitForTimeout(1000);
  await click(page, "Find");
  await go(/会いましょう/);
  await click(page, "Options");
  await click(page, "Block");
  await page.getByText("You have blocked this person.").waitFor();
  await go("Settings");
  await page.getByLabel("Who may send").selectOption("NOBODY");
  await click(page, "Unblock");
  await becomes(() => server.user(alice).graphql("{ viewer { directMessagePolicy blockedUsers { nodes { id } } } }"), {
    viewer: { directMessagePolicy: "NOBODY", blockedUsers: { nodes: [] } },
  });
});
