// What has been typed and not sent stays whole.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes,
  cast,
  click,
  composer,
  mutate,
  profile,
  read,
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { act, attach, box, goTo, stored, textFile, tokenFor } from "./steps.mjs";

useStage();

/** Each takes the draft off the screen, and comes back to its conversation. */
const INTERRUPTIONS = {
  "a visit elsewhere": async (page, { here }) => {
    await goTo(page, { view: "settings" });
    await box(page).waitFor({ state: "detached" });
    await goTo(page, here);
  },
  "a reload": (page) => page.reload(),
  "a change of language": async (page, { here }) => {
    await goTo(page, { ...here, view: "settings" });
    for (const [label, language] of Object.entries({ Language: "ja", 言語: "en" }))
      await page.getByLabel(label).selectOption(language);
    await page.getByLabel("Language").waitFor();
  },
  "the token's expiry": async (page, { user, here }) => {
    await goTo(page, { token: tokenFor(user, 2), ...here });
    await page.getByText("Sign in through").waitFor();
    await goTo(page, { token: server.user(user).token, ...here });
  },
};

for (const [name, interrupt] of Object.entries(INTERRUPTIONS)) {
  test(`a reply's text, file, target and voice, and a note beside it, outlast ${name}`, async (t) => {
    const { alice, support, shop, team, inquiry } = await cast();
    await mutate(null, "setInboxMember", { inboxId: shop, userId: support, role: "AGENT" });
    const here = { conversation: inquiry };
    const page = await visit(await profile(t), support, here);
    await page.getByLabel("Write as").selectOption({ label: "Help Desk" });
    await act(page, "ship abroad", "Reply");
    await attach(page, textFile("rates.txt"));
    await composer(page).fill("They do");
    await page.getByLabel("Internal note").check();
    await box(page).fill("Check the rates");
    await interrupt(page, { user: support, here });

    assert.equal(await page.getByRole("textbox", { name: "Note" }).inputValue(), "Check the rates");
    await page.getByLabel("Internal note").uncheck();
    await composer(page).press("Enter");
    const selection = "lastMessage { body actingAs { subjectId } attachments { name } replyTo { quote { sequence } } }";
    await becomes(async () => (await read(alice, inquiry, selection)).lastMessage, {
      body: "They do",
      actingAs: { subjectId: team },
      attachments: [{ name: "rates.txt" }],
      replyTo: { quote: { sequence: 1 } },
    });
  });
}

test("an edit outlasts a reload, beside the draft that it interrupted", async (t) => {
  const { alice, direct } = await cast();
  await say(alice, direct, "At one");
  const page = await visit(await profile(t), alice, { conversation: direct });
  await composer(page).fill("And bring");
  await act(page, "At one", "Edit");
  await composer(page).fill("At two");
  await page.reload();
  await composer(page).press("Enter");
  await becomes(() => stored(alice, direct), ["At two"]);
  assert.equal(await composer(page).inputValue(), "And bring");
});

test("a draft in the team's voice is not sent in the shop's when its writer leaves the team", async (t) => {
  const { alice, support, shop, team, inquiry } = await cast();
  await mutate(null, "setInboxMember", { inboxId: shop, userId: support, role: "AGENT" });
  const page = await visit(await profile(t), support, { conversation: inquiry });
  await page.getByLabel("Write as").selectOption({ label: "Help Desk" });
  await composer(page).fill("The shop is at fault");
  await mutate(null, "removeInboxMember", { inboxId: team, userId: support });
  await becomes(() => page.getByRole("option", { name: "Help Desk" }).count(), 0);
  await composer(page).press("Enter");
  await page.waitForTimeout(500);
  assert.deepEqual(
    [await composer(page).inputValue(), (await stored(alice, inquiry)).length],
    ["The shop is at fault", 1],
  );
  await page.getByLabel("Write as").selectOption({ label: "Corner Shop" });
  await write(page, "Our fault");
  await becomes(async () => (await stored(alice, inquiry)).at(-1), "Our fault");
});

test("a draft of a file alone keeps its voice too", async (t) => {
  const { support, shop, team, inquiry } = await cast();
  await mutate(null, "setInboxMember", { inboxId: shop, userId: support, role: "AGENT" });
  const page = await visit(await profile(t), support, { conversation: inquiry });
  await page.getByLabel("Write as").selectOption({ label: "Help Desk" });
  await attach(page, textFile("ruling.txt"));
  await mutate(null, "removeInboxMember", { inboxId: team, userId: support });
  await becomes(() => page.getByRole("option", { name: "Help Desk" }).count(), 0);
  assert.equal(await page.getByLabel("Write as").inputValue(), "");
});

test("Esc asks before it drops an edit", async (t) => {
  const { alice, direct } = await cast();
  await say(alice, direct, "At one");
  const page = await visit(await profile(t, { dialogs: false }), alice, { conversation: direct });
  let asked = 0;
  page.on("dialog", (dialog) => (asked++ ? dialog.accept() : dialog.dismiss()));
  await act(page, "At one", "Edit");
  await composer(page).fill("At two");
  await composer(page).press("Escape");
  assert.equal(await composer(page).inputValue(), "At two");
  await composer(page).press("Escape");
  await becomes(() => composer(page).inputValue(), "");
});

test("the contact form and a broadcast outlast a reload", async (t) => {
  const { manager, team } = await cast();
  const page = await visit(await profile(t), manager, { inbox: team });
  await page.getByLabel("Subject").fill("Fees");
  await composer(page).fill("Why are");
  await goTo(page, { page: "broadcasts" });
  await page.getByLabel("Announcement").fill("Closed on");
  await page.reload();
  assert.equal(await page.getByLabel("Announcement").inputValue(), "Closed on");
  await page.goBack();
  assert.deepEqual(
    [await page.getByLabel("Subject").inputValue(), await composer(page).inputValue()],
    ["Fees", "Why are"],
  );
});

test("where storage is full, a draft still outlasts a visit elsewhere and is sent", async (t) => {
  const { alice, direct } = await cast();
  const here = { conversation: direct };
  const page = await visit(await profile(t), alice, here);
  await composer(page).waitFor();
  await page.evaluate(() => {
    Storage.prototype.setItem = IDBObjectStore.prototype.put = () => {
      throw new DOMException("Full", "QuotaExceededError");
    };
  });
  await attach(page, textFile("list.txt"));
  await composer(page).fill("The list");
  await INTERRUPTIONS["a visit elsewhere"](page, { here });
  await click(page, "Send");
  await becomes(
    () => stored(alice, direct, "body attachments { name }"),
    [{ body: "The list", attachments: [{ name: "list.txt" }] }],
  );
});

test("a draft and a note that were kept before there were team-only notes still open and go", async (t) => {
  const { support, inquiry: conversationId } = await cast();
  const page = await visit(await profile(t), support, { conversation: conversationId });
  await composer(page).waitFor();
  const task = { kind: "note", content: { body: "Queued" } };
  const items = {
    [`draft ${conversationId} mode`]: { note: true, writeAs: "" },
    [`draft ${conversationId} note`]: { body: "Drafted", files: [], mending: "", conversationId },
    "job 1": { id: "1", lane: conversationId, conversationId, task, files: [], order: 1, askedAt: Date.now() },
  };
  await page.evaluate(
    ([user, items]) => {
      for (const [key, item] of Object.entries(items))
        localStorage[`dengon.kept ${location.origin}/ ${user} ${key}`] = JSON.stringify({
          ...item,
          savedAt: Date.now(),
        });
    },
    [support, items],
  );
  await page.reload();
  await page.locator(".note:not(.team-only)").getByText("Queued").waitFor();
  assert.equal(await page.getByRole("textbox", { name: "Note", exact: true }).inputValue(), "Drafted");
});
