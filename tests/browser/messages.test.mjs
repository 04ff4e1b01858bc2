// Writing messages, and how they are shown.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { becomes, cast, click, composer, inLog, mutate, profile, say, useStage, visit } from "./stage.mjs";
import { attach, hasFocus, lines, message, plain, row, stored, textFile, within } from "./steps.mjs";

useStage(() => ({ DENGON_MAX_ATTACHMENT_BYTES: "2000" }));

const PHONE = { viewport: { width: 375, height: 600 } };

test("@ offers the members, and a mention that is taken out again is none", async (t) => {
  const { alice, bob, agent, group } = await cast();
  await mutate(bob, "setGroupMember", { conversationId: group, userId: agent, role: "MEMBER" });
  const page = await visit(await profile(t), alice, { conversation: group });
  const offered = () => page.getByRole("listbox").getByRole("option").allTextContents();
  await composer(page).pressSequentially("@");
  await becomes(offered, ["Akira", "Bob"]);
  await assertAccessible(page, "the picker");
  await page.getByRole("option", { name: "Akira" }).click();
  assert.equal(await composer(page).inputValue(), "@Akira ");
  await composer(page).fill("a@b");
  assert.deepEqual(await offered(), []);
  await composer(page).fill("お願い＠ｂ");
  await page.keyboard.press("Enter");
  await page.keyboard.type("さん\n");
  await becomes(
    () => stored(alice, group, "body mentions { subjectId }"),
    [{ body: "お願い@Bob さん", mentions: [{ subjectId: bob }] }],
  );
});

test("a reaction names who made it", async (t) => {
  const { alice, bob, group } = await cast();
  const messageId = await say(bob, group, "Encore?");
  for (const user of [bob, alice]) await mutate(user, "react", { messageId, emoji: "👍" });
  const page = await visit(await profile(t), alice, { conversation: group });
  const reaction = page.getByRole("button", { name: "👍 2" });
  await reaction.hover();
  await becomes(async () => plain((await reaction.getAttribute("title")) ?? ""), "Bob, Alice");
  await click(page, "Actions");
  await becomes(async () => plain(await page.getByRole("list", { name: "Reactions" }).textContent()), "👍 Bob, Alice");
});

test("addresses are links, without what follows them", async (t) => {
  const { alice, bob, direct } = await cast();
  const body = "See https://example.com/a. 詳しくはhttp://example.com/bをご覧ください。 javascript:alert(1)";
  await say(bob, direct, body);
  const page = await visit(await profile(t), alice, { conversation: direct });
  await inLog(page, body).waitFor();
  const links = await page
    .getByRole("log")
    .getByRole("link")
    .evaluateAll((all) => all.map(({ href, target }) => `${href} ${target}`));
  assert.deepEqual(links, ["https://example.com/a _blank", "http://example.com/b _blank"]);
});

test("limits are stated before they refuse", async (t) => {
  const { alice, direct } = await cast();
  const page = await visit(await profile(t), alice, { conversation: direct });
  await composer(page).fill("😀".repeat(9990));
  await page.getByText("Characters left: 10").waitFor();
  await composer(page).fill("a".repeat(10_003));
  await page.getByText("Over the limit of 10,000 characters by 3").waitFor();
  await composer(page).press("Enter");
  assert.equal((await composer(page).inputValue()).length, 10_003);
  await composer(page).fill("");
  await attach(page, textFile("large.txt", "a".repeat(2001)));
  await page.getByText(/larger than .2 kB/).waitFor();
  await page.getByRole("button", { name: /^Remove/ }).click();
  await attach(page, ...Array.from({ length: 11 }, (_, n) => textFile(`${n}.txt`)));
  await page
    .getByRole("alert")
    .getByText(/Up to 10 files of .2 kB. each/)
    .waitFor();
  await click(page, "Send");
  await page.getByRole("button", { name: /^Remove .0.txt/ }).click();
  await click(page, "Send");
  await becomes(
    async () => (await stored(alice, direct, "attachments { id }")).map(({ attachments }) => attachments.length),
    [10],
  );
});

test("the composer has the focus when a conversation opens", async (t) => {
  const page = await visit(await profile(t), (await cast()).alice);
  await row(page, /Choir/).click();
  await becomes(hasFocus(composer(page)), true);
});

test("the menu of a message at the edge of a phone's screen is all in view", async (t) => {
  const { alice, bob, direct } = await cast();
  await lines(bob, direct, 30);
  await say(alice, direct, "Mine");
  const page = await visit(await profile(t, PHONE), alice, { conversation: direct });
  await inLog(page, "Mine").waitFor();
  const log = page.getByRole("log");
  await message(page, "Line 20.").evaluate((line) => line.scrollIntoView({ block: "end" }));
  await page.getByRole("button", { name: "Go to the latest" }).waitFor();
  await message(page, "Line 20.").getByRole("button", { name: "Actions" }).click();
  assert.ok(await within(page.getByRole("group", { name: "Actions" }), log));
});

test("a HEIC says why it has no picture", async (t) => {
  const { alice, direct } = await cast();
  const box = (type, ...parts) => {
    const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from([0, 0, 0, content.length + 8]), Buffer.from(type), content]);
  };
  const size = box("ispe", [0, 0, 0, 0, 0, 0, 0, 40, 0, 0, 0, 30]);
  const buffer = Buffer.concat([
    box("ftyp", "heic", [0, 0, 0, 0], "mif1heic"),
    box("meta", [0, 0, 0, 0], box("iprp", box("ipco", size))),
  ]);
  const page = await visit(await profile(t), alice, { conversation: direct });
  await attach(page, { name: "IMG_1.HEIC", mimeType: "image/heic", buffer });
  await click(page, "Send");
  await inLog(page, /HEIC., which has no preview/).waitFor();
});

test("a hit shows its writer and its match", async (t) => {
  const { alice, bob, group } = await cast();
  await say(bob, group, `${"A long preamble. ".repeat(20)}Bring the Teapot.`);
  const page = await visit(await profile(t), alice, { view: "search" });
  await page.getByRole("searchbox").fill("teapot");
  await page.keyboard.press("Enter");
  const hit = row(page, /Choir.*Bob ?:.*Teapot/);
  assert.equal(await hit.locator("mark").textContent(), "Teapot");
  assert.ok(await within(hit.locator("mark"), hit.locator(".hint")));
});

test("the query is there on going back", async (t) => {
  const { alice } = await cast();
  const page = await visit(await profile(t), alice, { view: "search" });
  await page.getByRole("searchbox").fill("abroad");
  await page.keyboard.press("Enter");
  await row(page, /abroad/).click();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByLabel("Language").waitFor();
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "abroad");
  await row(page, /abroad/).waitFor();
});
