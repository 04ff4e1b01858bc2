// Where a conversation opens, and that only what has been seen is read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { repeat } from "../../benches/harness/load.mjs";
import {
  becomes,
  cast,
  click,
  composer,
  inLog,
  mutate,
  photo,
  profile,
  say,
  setHidden,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { attach, lines, position, row, within } from "./steps.mjs";

useStage();

const log = (page) => page.getByRole("log");
const inView = async (page, text) => becomes(() => within(inLog(page, text), log(page)), true);
const scroll = (page, pixels) => log(page).evaluate((log, pixels) => log.scrollBy(0, pixels), pixels);

/** The last message whose time is in view, which is how far a reader has come. */
const lastInView = (page) =>
  log(page).evaluate((log) => {
    const shown = (time) =>
      time.getBoundingClientRect().top + time.offsetHeight / 2 <= log.getBoundingClientRect().bottom;
    return Number([...log.querySelectorAll(".meta time")].findLast(shown).closest("article").dataset.sequence);
  });

async function staysAt(page, probe, expected) {
  await page.waitForTimeout(1000);
  assert.equal(await probe(), expected);
}

test("with 150 unread it opens at the first, under a divider, and reads as far as it is scrolled", async (t) => {
  const { alice, bob, direct } = await cast();
  await lines(bob, direct, 190);
  await mutate(alice, "markRead", { conversationId: direct, sequence: 40 });
  const page = await visit(await profile(t), alice, { conversation: direct });
  await inView(page, "Line 41.");
  const divider = log(page).getByRole("separator");
  assert.equal(await divider.evaluate((line) => line.nextElementSibling.dataset.sequence), "41");
  assert.ok(await within(divider, log(page)));
  const first = await lastInView(page);
  assert.ok(first < 65);
  await becomes(position(alice, direct), first);
  await staysAt(page, position(alice, direct), first);
  await scroll(page, 300);
  await becomes(position(alice, direct), await lastInView(page));
  await becomes(async () => {
    await scroll(page, 600);
    return position(alice, direct)();
  }, 190);
  assert.equal(await log(page).getByRole("article").count(), 175);
});

test("a search hit 2,100 messages back opens at it, reads nothing unseen, and pages both ways", async (t) => {
  const { alice, bob, direct } = await cast();
  await lines(bob, direct, 100);
  await say(bob, direct, "The needle");
  await repeat(2100, 30, () => say(bob, direct, "Hay"));
  await mutate(alice, "markRead", { conversationId: direct, sequence: 10 });
  const page = await visit(await profile(t), alice, { view: "search" });
  await page.getByRole("searchbox").fill("needle");
  await page.keyboard.press("Enter");
  await row(page, /needle/).click();
  await inView(page, "The needle");
  await staysAt(page, position(alice, direct), 10);
  await scroll(page, -1e5);
  await page.locator('[data-sequence="30"]').waitFor({ state: "attached" });
  await becomes(async () => {
    await scroll(page, 1e5);
    return page.locator('[data-sequence="190"]').count();
  }, 1);
  await staysAt(page, position(alice, direct), 10);
  await page.getByRole("button", { name: /unread \(2,191\)/ }).click();
  await inView(page, "Line 11.");
  await becomes(position(alice, direct), await lastInView(page));
  await click(page, "Go to the latest");
  await becomes(position(alice, direct), 2201);
});

test("a notification opens at its message, also when it is chosen again", async (t) => {
  const { alice, bob, group } = await cast();
  await lines(bob, group, 30);
  await say(bob, group, "Your turn", { mentions: [{ type: "USER", subjectId: alice }] });
  await lines(bob, group, 70, 32);
  const page = await visit(await profile(t), alice, { view: "notifications" });
  await row(page, /Your turn/).click();
  await inView(page, "Your turn");
  await staysAt(page, position(alice, group), 0);

  await composer(page).fill("Coming");
  await click(page, "Go to the latest");
  await inView(page, "Line 101.");
  await row(page, /Your turn/).click();
  await inView(page, "Your turn");
  assert.equal(await composer(page).inputValue(), "Coming");
});

const ABSENCES = {
  "a photo is being looked at": {
    leave: async (page) => {
      await log(page).getByRole("button", { name: "photo.png" }).click();
      await page.getByRole("dialog").waitFor();
    },
    come: (page) => page.getByRole("dialog").getByRole("button", { name: "Close" }).click(),
  },
  "the tab is hidden": { leave: (page) => setHidden(page, true), come: (page) => setHidden(page, false) },
};

for (const [name, { leave, come }] of Object.entries(ABSENCES)) {
  test(`what arrives while ${name} is unread, and is then shown from its start`, async (t) => {
    const { alice, bob, direct } = await cast();
    const context = await profile(t);
    const his = await visit(context, bob, { conversation: direct });
    await attach(his, await photo(his));
    await write(his, "Look");
    await log(his).getByAltText("photo.png").waitFor();
    await his.close();
    const page = await visit(context, alice, { conversation: direct });
    await becomes(position(alice, direct), 1);
    await leave(page);
    await lines(bob, direct, 40, 2);
    await inLog(page, "Line 41.").waitFor({ state: "attached" });
    await staysAt(page, position(alice, direct), 1);
    await come(page);
    await inView(page, "Line 2.");
    await log(page).getByRole("separator").waitFor();
    await becomes(position(alice, direct), await lastInView(page));
    assert.ok((await lastInView(page)) < 30);
  });
}

test("what arrives in view is read, and history pages upward without jumping", async (t) => {
  const { alice, bob, direct } = await cast();
  await lines(bob, direct, 80);
  await mutate(alice, "markRead", { conversationId: direct, sequence: 80 });
  const page = await visit(await profile(t), alice, { conversation: direct });
  await inView(page, "Line 80.");
  await say(bob, direct, "Just arrived");
  await becomes(position(alice, direct), 81);
  assert.equal(await log(page).getByRole("separator").count(), 0);
  const before = await log(page).evaluate((log) => {
    log.scrollTop = 0;
    return log.querySelector('[data-sequence="33"]').getBoundingClientRect().top;
  });
  await inLog(page, "Line 1.").waitFor();
  const now = (await page.locator('[data-sequence="33"]').boundingBox()).y;
  assert.ok(Math.abs(now - before) < 2, `it moved from ${before} to ${now}`);
  await say(bob, direct, "While scrolled up");
  await inLog(page, "While scrolled up").waitFor();
  await staysAt(page, position(alice, direct), 81);
  await row(page, /Bob.*While scrolled up.*1 unread/).waitFor();
  await click(page, "Go to the latest");
  await becomes(position(alice, direct), 82);
});
