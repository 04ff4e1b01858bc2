// Every screen, on a desktop and a phone, light and dark, in English and Japanese, under axe.
// With SCREENSHOTS naming a folder, a picture of each is saved there.

import { after, before, test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { startDemo } from "./harness.mjs";
import { cast, hostPage, intercept, mutate, profile, say, server, useStage, visit } from "./stage.mjs";
import { attach, box, goTo, lines, refusal, textFile } from "./steps.mjs";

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
  "demo-support": [["shops", "page=shops"]],
  "demo-manager": [
    ["queue", "", press(".shortcuts summary")],
    ["overview", "page=overview", (page) => page.locator("main select").selectOption("7")],
    ["handling", "", (page) => page.locator(".segments button").nth(1).click(), open("1002")],
    ["requester", "requester=demo-customer&at=demo-shop"],
    ["broadcasts", "page=broadcasts"],
    ["intake", "page=intake"],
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
  });
}
