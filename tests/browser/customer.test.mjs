// What a customer is told of an inbox's hours, and how they rate it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  becomes,
  cast,
  click,
  composer,
  hostPage,
  inLog,
  mutate,
  profile,
  read,
  say,
  server,
  useStage,
  visit,
  write,
} from "./stage.mjs";
import { closedForNow, configure, goTo, message, outage, plain, row } from "./steps.mjs";

const host = await hostPage();
useStage(() => ({ DENGON_ALLOWED_ORIGINS: host.origin }));

async function embed(context, user, inboxId) {
  host.body = `<dengon-chat token="${server.user(user).token}" inbox="${inboxId}"></dengon-chat>`;
  const page = await context.newPage();
  await page.goto(host.origin);
  return page;
}

const told = (page) => async () =>
  (await page.locator("dengon-expectation span").allTextContents()).map((text) => plain(text).replace(/\s/g, " "));

test("a customer sees when the shop opens and when to expect a reply, by their own clock", async (t) => {
  const { bob, agent, shop } = await cast();
  const { hours, opensAt } = closedForNow();
  await configure(shop, { hours, replyWithinSeconds: 7200, closedMessage: "We are closed." });
  const date = opensAt.toLocaleDateString("en-US", {
    weekday: "short",
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
  const [opens, expect] = [`Closed now. Opens ${date}, 6:00 PM.`, `Expect a reply by ${date}, 8:00 PM.`];
  const context = await profile(t, { timezoneId: "Asia/Tokyo" });
  await context.clock.install();
  const widget = await embed(context, bob, shop);
  await becomes(told(widget), [opens, expect]);
  await write(widget, "Is it in stock?");
  await message(widget, "We are closed.").getByText("Automated").waitFor();
  await message(widget, "We are closed.").getByText("Corner Shop").waitFor();
  await becomes(told(widget), [opens, expect]);

  const messenger = await visit(context, bob);
  await row(messenger, /Corner Shop/)
    .first()
    .click();
  await becomes(told(messenger), [opens, expect]);
  await context.clock.setSystemTime(opensAt.getTime() + 3 * 3600 * 1000);
  await becomes(told(messenger), ["The reply is taking longer than usual."]);
  await context.clock.setSystemTime(Date.now());
  await say(agent, new URLSearchParams(new URL(messenger.url()).hash.slice(1)).get("conversation"), "It is");
  await becomes(told(messenger), [opens]);
});

test("a solved inquiry asks for a rating, which can be changed, and which staff and the report show", async (t) => {
  const { alice, agent, shop, inquiry } = await cast();
  await configure(shop, { asksForRating: true });
  await say(agent, inquiry, "We do");
  const context = await profile(t);
  const rating = async () => (await read(agent, inquiry, "inquiry { rating { score comment } }")).inquiry.rating;
  const messenger = await visit(context, alice, { conversation: inquiry });
  await becomes(() => read(alice, inquiry, "unreadCount"), { unreadCount: 0 });
  assert.equal(await messenger.getByText("How did we do?").count(), 0);
  await mutate(agent, "setStatus", { conversationId: inquiry, status: "SOLVED" });
  await messenger.getByText("How did we do?").waitFor();
  await row(messenger, /Please rate/).waitFor();

  // All of it has been read, which would otherwise open the form.
  const widget = await embed(context, alice, shop);
  await click(widget, "2 out of 5");
  await click(widget, "Add a comment");
  await widget.getByLabel("Comment").fill("<b>Quick</b> answer");
  await becomes(rating, { score: 2, comment: null });
  await widget.reload();
  await click(widget, "Send comment");
  await becomes(rating, { score: 2, comment: "<b>Quick</b> answer" });
  await messenger.getByText("<b>Quick</b> answer").waitFor();
  const away = await outage(context);
  await click(messenger, "4 out of 5");
  await messenger.getByRole("button", { name: "4 out of 5", pressed: true }).waitFor();
  await away.end();
  await becomes(rating, { score: 4, comment: "<b>Quick</b> answer" });

  const staff = await visit(context, agent, { conversation: inquiry });
  for (const text of ["Rated 4 out of 5", "<b>Quick</b> answer"]) await staff.getByText(text).waitFor();
  await inLog(staff, "The customer gave a rating").first().waitFor();
  assert.equal(await staff.getByRole("group", { name: "Rating" }).count(), 0);
  await goTo(staff, { page: "overview" });
  const table = staff.getByRole("table", { name: "By member of staff" });
  await becomes(() => table.locator("tbody :is(th, td)").allTextContents(), ["Akira", "1", "1", "1", "4.0"]);
  assert.deepEqual((await staff.locator(".figures dd").allTextContents()).slice(4), ["1", "4.0"]);

  await mutate(null, "setInboxBlock", { inboxId: shop, userId: alice, blocked: true });
  await messenger.reload();
  await click(messenger, "Remove the comment");
  await becomes(rating, { score: 4, comment: null });
  await mutate(null, "setInboxBlock", { inboxId: shop, userId: alice, blocked: false });
  await messenger.reload();

  await composer(messenger).fill("One more thing");
  await click(messenger, "Send");
  await messenger.getByRole("group", { name: "Rating" }).waitFor({ state: "detached" });
});
