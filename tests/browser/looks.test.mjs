// Every screen, on a desktop and a phone, light and dark, in English and Japanese, under axe.
// With SCREENSHOTS naming a folder, a picture of each is saved there.

import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { startDemo } from "./harness.mjs";
import { cast, hostPage, intercept, mutate, profile, say, server, useStage, visit } from "./stage.mjs";
import {
  arrange,
  ask,
  attach,
  box,
  closedForNow,
  configure,
  goTo,
  lines,
  moderated,
  refusal,
  refusePhones,
  report,
  textFile,
} from "./steps.mjs";

const host = await hostPage();
useStage(() => ({ DENGON_ALLOWED_ORIGINS: host.origin }));
let demo;
before(async () => {
  demo = await startDemo();
});
after(() => demo?.stop());

const [DESKTOP, PHONE] = [
  { width: 1180, height: 720 },
  { width: 375, height: 720 },
];
const LOOKS = [
  [DESKTOP, "en", "light"],
  [DESKTOP, "ja", "dark"],
  [PHONE, "ja", "light"],
  [PHONE, "en", "dark"],
];

const press = (selector) => (page) => page.locator(selector).first().click();
const open = (text) => (page) => page.locator(".side .row").filter({ hasText: text }).first().click();
const options = press("dengon-heading .bar button");
/** Each is a name, an address, and any steps from there. */
const SCREENS = {
  "demo-customer": [
    ["chats", ""],
    ["group", "", open("Cycling"), press(".meta button")],
    ["inquiry", "", open("1004"), options],
    ["start", "page=new"],
    ["contact", "inbox=demo-shop"],
    [
      "search",
      "view=search",
      (page) => page.getByRole("searchbox").fill("the"),
      (page) => page.keyboard.press("Enter"),
    ],
    ["notifications", "view=notifications"],
    ["settings", "view=settings"],
    ["missing", "conversation=c_0"],
  ],
  "demo-support": [
    ["reports", ""],
    ["shops", "page=shops"],
  ],
  "demo-manager": [
    ["queue", "", press(".shortcuts summary")],
    ["overview", "page=overview", (page) => page.locator("main select").selectOption("7")],
    ["handling", "", (page) => page.locator(".segments button").nth(1).click(), open("1002")],
    ["requester", "requester=demo-customer&at=demo-shop"],
    ["broadcasts", "page=broadcasts"],
    ["intake", "page=intake"],
    ["inbox-settings", "page=settings", press("dengon-reply-library .card > button")],
    ["signed-out", "token=wrong"],
  ],
};

/** What the demo has no sample of. */
async function troubles(context, look) {
  const { alice, bob, manager, agent, support, direct, group, inquiry } = await cast();
  await mutate(agent, "createGroup", { key: "1", title: "Club", memberIds: [bob] });
  await lines(alice, direct, 40);
  const messageId = await say(alice, group, "@Bob The score is at https://example.com/score.", {
    mentions: [{ type: "USER", subjectId: bob }],
  });
  await mutate(alice, "react", { messageId, emoji: "🎉" });
  const page = await visit(context, bob, { conversation: direct });
  await look(page, "unread");
  await goTo(page, { conversation: direct, sequence: 38 });
  await look(page, "passed-over");
  await goTo(page, { conversation: group });
  await box(page).fill("@");
  await look(page, "mention");
  await options(page);
  await press("dengon-group [aria-expanded]")(page);
  await look(page, "members");
  await options(page);
  await intercept(page, "mutation Send(", (route) => route.fulfill(refusal("FORBIDDEN")));
  await page.route("**/attachments", () => {});
  await page.keyboard.press("Escape");
  for (const text of ["Thank you", "And here is my part"]) {
    if (text.includes("part")) await attach(page, textFile("part.txt"));
    await box(page).fill(text);
    await box(page).press("Enter");
  }
  await press(".meta button")(page);
  await look(page, "refused");
  await goTo(page, {});
  await look(page, "unsent");

  await mutate(manager, "assign", { conversationId: inquiry, assigneeId: support });
  await mutate(support, "setEscalated", { conversationId: inquiry, escalated: false });
  await goTo(page, { token: server.user(support).token, conversation: inquiry });
  await look(page, "stranded");
}

/** A scam in an arranged chat, from its report to the appeal. */
async function safety(context, look, lang) {
  const { alice, bob, manager, support, shop, inquiry } = await moderated();
  await refusePhones();
  const chat = await arrange(alice, bob, "Blue teapot, order 1001");
  const buttons = [{ label: "See the order", url: "https://example.com/1001" }, { label: "It has arrived" }];
  const card = { title: "Order 1001", text: "Sent on Monday.", imageUrl: "https://example.com/teapot.png", buttons };
  await say(null, chat, "Order 1001 was sent on Monday.", { card });
  const messageId = await say(bob, chat, "Pay me again at https://example.com/pay, or I will cancel it.");
  const page = await visit(context, alice, { conversation: chat });
  const become = (user, route) => goTo(page, { token: server.user(user).token, ...route });
  await box(page).fill("Call me on 555-0100");
  await box(page).press("Enter");
  await page.locator(".fault").waitFor();
  await look(page, "card-refused-text");
  await page.locator(".meta button").last().click();
  await page.locator(".menu > button").last().click();
  await look(page, "report-form");

  const conversation = await report(alice, { messageId });
  await become(support, { conversation });
  await page.locator(".accused").waitFor();
  await look(page, "report");
  await press("dengon-suspending button")(page);
  await look(page, "suspend");
  await mutate(support, "setSuspension", {
    userId: bob,
    suspended: true,
    until: "2099-01-01T00:00:00Z",
    reason: "Fraud",
  });
  await mutate(support, "removeReportedMessage", { conversationId: conversation, messageId });
  await page.locator("dengon-suspending .offer").waitFor();
  await look(page, "report-handled");

  for (const [body, teamOnly] of Object.entries({ "She has asked twice.": false, "This shop is slow.": true }))
    await mutate(support, "addNote", { conversationId: inquiry, clientNoteId: body, body, teamOnly });
  await goTo(page, { conversation: inquiry });
  await page.locator(".note.team-only").waitFor();
  for (const nth of [0, 1]) await page.locator(".options [type=checkbox]").nth(nth).check();
  await look(page, "team-note");

  await mutate(manager, "setInboxBlock", { inboxId: shop, userId: alice, blocked: true });
  await become(manager, { conversation: inquiry });
  await page.locator(".refusal").waitFor();
  await options(page);
  await look(page, "blocked-customer");
  await goTo(page, { page: "blocked" });
  await look(page, "blocks");

  await become(bob, { conversation: chat });
  await page.locator(".suspension").waitFor();
  await look(page, "suspended");
  await mutate(null, "setFrozen", { conversationId: chat, frozen: true });
  const embed = (user) =>
    `<dengon-chat style="max-width: 420px" token="${server.user(user).token}" conversation="${chat}"></dengon-chat>`;
  Object.assign(host, { lang, body: `<main>${embed(bob)}</main>` });
  await page.goto(host.origin);
  await press(".suspension button")(page);
  await look(page, "widget-appeal");
  host.body = `<main>${embed(alice)}</main>`;
  await page.reload();
  await page.locator(".refusal").waitFor();
  await look(page, "widget-frozen");
}

/** A team's day, from a question after hours to its rating. */
async function workflow(context, look, lang) {
  const { alice, bob, support, team } = await cast();
  await configure(team, { replyWithinSeconds: 1, asksForRating: true });
  const late = await ask(bob, team, "My account is locked");
  await configure(team, { hours: closedForNow().hours, replyWithinSeconds: 7200, closedMessage: "We are closed." });
  const conversationId = await ask(alice, team, "Where is my refund?");
  for (const name of ["refund", "返金", "second contact"])
    await mutate(support, "setLabel", {
      conversationId: name === "refund" ? late : conversationId,
      name,
      applied: true,
    });
  for (const [title, body] of Object.entries({
    Hello: "Hello {{requester}},",
    Refund: "It takes up to five working days.",
  }))
    await mutate(support, "upsertSavedReply", { inboxId: team, title, body });
  const page = await visit(context, support);
  await page.locator(".side .tag.alarm").waitFor();
  await look(page, "queue-times");
  await goTo(page, { conversation: conversationId });
  for (const panel of ["labels", "snooze", "transfer"]) {
    await press(`[data-shortcut=${panel}]`)(page);
    await look(page, panel);
  }
  await page.keyboard.press("Escape");
  await mutate(support, "snooze", { conversationId, until: "2099-01-01T00:00:00Z" });
  await box(page).fill("/");
  await page.getByRole("listbox").waitFor();
  await look(page, "saved-replies");

  const token = server.user(alice).token;
  Object.assign(host, {
    lang,
    body: `<main><dengon-chat style="max-width: 420px" token="${token}" inbox="${team}"></dengon-chat></main>`,
  });
  await page.goto(host.origin);
  await page.locator("dengon-expectation span").first().waitFor();
  await look(page, "widget-closed");
  await say(support, conversationId, "It was paid today.");
  await mutate(support, "setStatus", { conversationId, status: "SOLVED" });
  await page.locator(".stars button").nth(3).click();
  await press(".commenting")(page);
  await look(page, "widget-rating");
}

async function widget(context, look, lang) {
  const { alice, agent, shop, direct, group, inquiry } = await cast();
  await say(agent, inquiry, "We do: see https://example.com/rates");
  const style = "--dengon-accent: #ffe14d; max-width: 420px";
  Object.assign(host, {
    lang,
    body: `<main><dengon-chat style="${style}" token="${server.user(alice).token}" inbox="${shop}"></dengon-chat></main>`,
  });
  const page = await context.newPage();
  await page.goto(host.origin);
  await box(page).waitFor();
  await look(page, "widget");
  await press(".others")(page);
  await look(page, "widget-list");
  await press(".bar button")(page);
  await look(page, "widget-form");

  const show = (id) => page.locator("dengon-chat").evaluate((chat, id) => chat.setAttribute("conversation", id), id);
  await intercept(page, "mutation Send(", (route) => route.fulfill(refusal("FORBIDDEN")));
  await show(direct);
  await page.getByRole("heading", { name: "Bob" }).waitFor();
  await box(page).fill("Could you send the parcel to my office instead? I am there on every weekday.");
  await box(page).press("Enter");
  await page.locator(".failed[role=alert]").waitFor();
  await show(group);
  await page.locator(".unsent q").waitFor();
  await look(page, "widget-unsent");
}

const skip =
  Boolean(process.env.DENGON_TEST_POSTGRES) && "most of these screens are the demo's, which is always on SQLite";

for (const [viewport, locale, colorScheme] of LOOKS) {
  test(`axe finds nothing serious at ${viewport.width} pixels, in ${locale}, ${colorScheme}`, { skip }, async (t) => {
    const context = await profile(t, { viewport, locale, colorScheme });
    const look = async (page, name) => {
      await page.waitForTimeout(300);
      await page.locator(".spinner:visible").first().waitFor({ state: "hidden" });
      const folder = process.env.SCREENSHOTS;
      if (folder)
        await page.screenshot({ path: `${folder}/${viewport.width}-${locale}-${name}.png`, animations: "disabled" });
      await page.evaluate(() => document.getAnimations().forEach((animation) => void animation.cancel()));
      await assertAccessible(page, name);
    };
    const page = await context.newPage();
    for (const [user, screens] of Object.entries(SCREENS)) {
      await page.goto(demo.linkFor(user, "app"));
      for (const [name, address, ...steps] of screens) {
        await goTo(page, address);
        for (const step of steps) await step(page);
        await look(page, name);
      }
    }
    await troubles(context, look);
    await widget(context, look, locale);
    await workflow(context, look, locale);
    await safety(context, look, locale);
  });
}
