// Chats that the platform arranges: their subject, their cards, and their end.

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
  say,
  setHidden,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { act, arrange, message, row, stored } from "./steps.mjs";

useStage();

const card = {
  title: "Order 1001",
  text: "Has it <b>arrived</b>?",
  imageUrl: "https://example.com/teapot.png",
  buttons: [{ label: "Track it", url: "https://example.com/track?order=1001" }, { label: "It has arrived" }],
};

test("an arranged chat shows its subject, and has a DM's mentions, receipts and blocking", async (t) => {
  const { alice, bob } = await cast();
  const chat = await arrange(alice, bob, "Blue teapot");
  await say(bob, chat, "Still for sale");
  const page = await visit(await profile(t), alice);
  await row(page, /Bob.*Blue teapot.*Still for sale/).click();
  await page.locator("dengon-heading").getByText("Blue teapot").waitFor();
  await composer(page).fill("@");
  await page.getByRole("option", { name: "Bob" }).click();
  await click(page, "Send");
  await becomes(async () => (await stored(bob, chat, "mentions { name }"))[1], { mentions: [{ name: "Bob" }] });
  await mutate(bob, "markRead", { conversationId: chat, sequence: 2 });
  await inLog(page, /Read by .Bob/).waitFor();
  await click(page, "Options");
  await click(page, "Block");
  await page.getByText("You have blocked this person.").waitFor();

  // The freeze takes the block's place as the reason, and must not hide it.
  await mutate(null, "setFrozen", { conversationId: chat, frozen: true });
  await page.getByText("This conversation is closed.").waitFor();
  await click(page, "Unblock");
  await page.getByRole("button", { name: "Block", exact: true }).waitFor();
});

test("an arranged chat's other person is not offered for a DM or a group", async (t) => {
  const { alice, agent } = await cast();
  await say(agent, await arrange(alice, agent, "Blue teapot"), "Still for sale");
  const page = await visit(await profile(t), alice, { page: "new" });
  await page.getByRole("checkbox", { name: "Bob" }).waitFor();
  assert.equal(await page.getByRole("main").getByText("Akira").count(), 0);
});

test("a card's link is a link, and its other button replies once, though the answer is lost", async (t) => {
  const { alice, bob } = await cast();
  const chat = await arrange(alice, bob, "Blue teapot");
  const messageId = await say(null, chat, "For older clients", { card });
  const page = await visit(await profile(t), alice, { conversation: chat });
  const shown = message(page, "Has it <b>arrived</b>?");
  const link = await shown.getByRole("link", { name: "Track it" }).evaluate(({ href, rel }) => [href, rel]);
  assert.deepEqual(link, [card.buttons[0].url, "noopener noreferrer nofollow"]);
  await becomes(() => shown.locator("img").evaluate((image) => image.naturalWidth > 0), true);
  assert.equal(await inLog(page, "For older clients").count(), 0);

  let sends = 0;
  await intercept(page, "mutation Send(", (route) =>
    sends++ > 0 ? route.continue() : route.fetch().then(() => route.abort()),
  );
  await composer(page).fill("Half a thought");
  await shown.getByRole("button", { name: "It has arrived" }).dblclick();
  await page.locator("[data-sequence='2']").waitFor();
  await becomes(() => page.locator(".pending").count(), 0);
  const [, ...answers] = await stored(bob, chat, "body replyTo { messageId }");
  assert.deepEqual(answers, [{ body: "It has arrived", replyTo: { messageId } }]);
  assert.equal(await composer(page).inputValue(), "Half a thought");

  await shown.getByRole("button", { name: "It has arrived" }).focus();
  for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await write(page, "Last");
  await becomes(async () => (await stored(bob, chat)).slice(1), ["It has arrived", "It has arrived", "Last"]);
});

test("a frozen chat offers no way to write, and a thaw brings back the draft and, after a failure too, the menu", async (t) => {
  const { alice, bob } = await cast();
  const chat = await arrange(alice, bob, "Blue teapot");
  await say(null, chat, "Order 1001", { card });
  await say(alice, chat, "Thank you");
  const page = await visit(await profile(t), alice, { conversation: chat });
  await composer(page).fill("One more thing");
  await mutate(null, "setFrozen", { conversationId: chat, frozen: true });
  await page.getByText("This conversation is closed.").waitFor();
  await becomes(() => page.getByRole("button", { name: "Actions" }).count(), 0);
  assert.deepEqual(
    [await composer(page).count(), await page.getByRole("button", { name: "It has arrived" }).isDisabled()],
    [0, true],
  );
  await page.reload();
  await page.getByText("This conversation is closed.").waitFor();
  const failed = page.waitForEvent("requestfailed", (request) => request.postData()?.includes("query History"));
  let loads = 0;
  await intercept(page, "query History", (route) => (loads++ > 0 ? route.continue() : route.abort()));
  await mutate(null, "setFrozen", { conversationId: chat, frozen: false });
  assert.equal(await composer(page).inputValue(), "One more thing");
  await failed;
  // A return to the tab brings the next check forward.
  await setHidden(page, false);
  await act(page, "Thank you", "Delete");
  await inLog(page, "This message was deleted.").waitFor();
});
