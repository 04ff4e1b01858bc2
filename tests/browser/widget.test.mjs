// <dengon-chat> in a page of another origin.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { assertAccessible } from "./axe.mjs";
import {
  address,
  becomes,
  cast,
  composer,
  hostPage,
  inLog,
  intercept,
  mutate,
  opened,
  photo,
  profile,
  read,
  say,
  server,
  useStage,
  write,
} from "./stage.mjs";
import {
  ask,
  attach,
  hasFocus,
  inStorage,
  message,
  outage,
  position,
  refusal,
  stored,
  tokenFor,
  within,
} from "./steps.mjs";

const host = await hostPage();
useStage(() => ({ DENGON_ALLOWED_ORIGINS: host.origin }));

const tag = (user, attributes) =>
  `<dengon-chat ${user ? `token="${server.user(user).token}"` : ""} ${attributes}></dengon-chat>`;

/** In the page, `widget` is the first one, and `fetchToken` brings what the host's `/token` answers. */
async function embed(t, body, { prepare, ...settings } = {}) {
  Object.assign(host.reset(), settings);
  host.body = `${body}<script>window.widget = document.querySelector("dengon-chat");
    window.fetchToken = async () => (await fetch("/token")).text(); window.unread = [];
    addEventListener("dengon-unread", ({ detail }) => unread.push(detail.count));</script>`;
  const page = await (await profile(t)).newPage();
  await prepare?.(page);
  await page.goto(host.origin);
  return page;
}

const answerWith = (token) => ({ "/token": async (_, response) => response.end(await token()) });
const useFunction = (page) => page.evaluate(() => void Object.assign(widget, { token: fetchToken }));
const inquiriesOf = async (user, selection) =>
  (await server.user(user).graphql(`{ conversations(filter: { kinds: [INQUIRY] }) { nodes { ${selection} } } }`))
    .conversations.nodes;

test("two widgets share a stream; one starts an inquiry with a file, and finds it again", async (t) => {
  const { alice, bob, agent, shop, direct } = await cast();
  const body = `${tag(bob, `inbox="${shop}" key="order-1"`)}${tag(null, `conversation="${direct}" style="height: 200px"`)}
    <script>document.querySelector("[conversation]").token = async () => "${server.user(bob).token}"</script>`;
  let streams = 0;
  const count = (request) => {
    streams += request.headers().accept === "text/event-stream";
  };
  const page = await embed(t, body, { prepare: (page) => page.on("request", count) });
  const [contact, chat] = [page.locator("[inbox]"), page.locator("[conversation]")];
  await composer(contact).waitFor();
  await assertAccessible(page, "the form");
  await attach(contact, await photo(page));
  await write(contact, "It came broken");
  await becomes(
    () =>
      contact
        .getByRole("log")
        .getByAltText("photo.png")
        .evaluate((image) => image.naturalWidth),
    300,
  );
  await say(agent, (await inquiriesOf(bob, "id"))[0].id, "We are sorry");
  await say(alice, direct, "Did it come?");
  await Promise.all([inLog(contact, "We are sorry").waitFor(), inLog(chat, "Did it come?").waitFor()]);
  assert.equal(streams, 1);
  await assertAccessible(page, "the conversations");

  await mutate(null, "setIntake", { inboxId: shop, intake: "CLOSED" });
  await page.reload();
  await inLog(contact, "We are sorry").waitFor();
  await contact.evaluate((widget) => widget.setAttribute("key", "order-2"));
  await contact.getByText("takes no new inquiries").waitFor();
});

for (const how of ["the same function", "another function"]) {
  test(`setting the token to ${how} hides the chat until the user is known, and a draft is its writer's alone`, async (t) => {
    const { alice, bob, shop } = await cast();
    let token = () => server.user(alice).token;
    const page = await embed(t, tag(null, `inbox="${shop}"`), { routes: answerWith(() => token()) });
    const set = () =>
      page.evaluate((same) => {
        widget.token = same ? fetchToken : () => fetchToken();
        return widget.shadowRoot.querySelectorAll("textarea, article").length;
      }, how === "the same function");
    await set();
    await composer(page).fill("Her draft");

    let answer;
    const slow = new Promise((resolve) => {
      answer = resolve;
    });
    token = () => slow;
    assert.equal(await set(), 0);
    await page.waitForTimeout(500);
    assert.equal(await page.locator("textarea, article").count(), 0);
    answer(server.user(bob).token);
    assert.equal(await composer(page).inputValue(), "");
    await write(page, "His question");
    await becomes(() => inquiriesOf(bob, "lastMessage { body }"), [{ lastMessage: { body: "His question" } }]);

    token = () => server.user(alice).token;
    await set();
    await inLog(page, "ship abroad").waitFor();
    assert.equal(await composer(page).inputValue(), "Her draft");
  });
}

test("null signs out though the attribute holds a token, and takes the draft with it", async (t) => {
  const { alice, shop } = await cast();
  const page = await embed(t, tag(alice, `inbox="${shop}"`));
  await composer(page).fill("Her draft");
  await page.evaluate(() => void Object.assign(widget, { token: null }));
  await page.getByText("Sign in through").waitFor();
  assert.deepEqual(
    [await page.locator("textarea, article").count(), (await inStorage(page)).includes("Her draft")],
    [0, false],
  );
});

test("when a function's fresh token is someone else's, nothing is sent as them or shown to them", async (t) => {
  const { alice, bob, direct } = await cast();
  let user = alice;
  const page = await embed(t, tag(null, `conversation="${direct}"`), {
    routes: answerWith(() => server.user(user).token),
  });
  await useFunction(page);
  await composer(page).waitFor();
  // Her token lapses just as she sends.
  await intercept(page, "mutation Send(", (route) => {
    if (user === bob) return route.continue();
    user = bob;
    return route.continue({
      headers: { ...route.request().headers(), authorization: `Bearer ${tokenFor(alice, -1)}` },
    });
  });
  await write(page, "From Alice");
  await page.getByRole("heading", { name: "Alice" }).waitFor();
  assert.equal(await page.getByText("From Alice").count(), 0);
  await write(page, "From Bob");
  await becomes(() => stored(bob, direct), ["From Bob"]);
});

test("an error page from the token function ends nothing: it is asked again, less and less often", async (t) => {
  const { alice, direct } = await cast();
  const [times, answers] = [
    [],
    [() => tokenFor(alice, 4), ...["<h1>502 Bad Gateway</h1>", "", "{}"].map((page) => () => page)],
  ];
  const next = () => times.push(Date.now()) && (answers.shift()?.() ?? server.user(alice).token);
  const page = await embed(t, tag(null, `conversation="${direct}"`), { routes: answerWith(next) });
  await useFunction(page);
  await composer(page).fill("Still here");
  await composer(page).evaluate((box) => box.setAttribute("data-first", ""));
  await becomes(() => times.length > 4, true);
  assert.ok(times[4] - times[3] >= 800, "it waits longer after each failure");
  await page.locator("textarea[data-first]").press("Enter");
  await becomes(() => stored(alice, direct), ["Still here"]);
});

test("it does not say offline when its stream merely ends with its token", async (t) => {
  const { alice, direct } = await cast();
  let asked = 0;
  const page = await embed(t, tag(null, `conversation="${direct}"`), {
    routes: answerWith(() => tokenFor(alice, asked++ ? 3600 : 3)),
  });
  await useFunction(page);
  await composer(page).waitFor();
  await page.evaluate(() => {
    const note = () =>
      Object.assign(window, { saidOffline: window.saidOffline || /offline/.test(widget.shadowRoot.textContent) });
    new MutationObserver(note).observe(widget.shadowRoot, { subtree: true, childList: true, characterData: true });
  });
  await becomes(() => asked > 1, true);
  await page.waitForTimeout(1000);
  assert.ok(!(await page.evaluate(() => window.saidOffline)));
});

test("inquiry-key names the inquiry", async (t) => {
  const { bob, shop } = await cast();
  const page = await embed(t, tag(bob, `inbox="${shop}" inquiry-key="order-7"`));
  await write(page, "Where is it?");
  await becomes(() => inquiriesOf(bob, "key"), [{ key: "order-7" }]);
});

test("words that were refused in a conversation which it cannot open are quoted, and can be discarded", async (t) => {
  const { alice, direct, group } = await cast();
  const page = await embed(t, tag(alice, `conversation="${direct}"`));
  await intercept(page, "mutation Send(", (route) => route.fulfill(refusal("FORBIDDEN")));
  await write(page, "Call me");
  await page.getByText("Not sent.").waitFor();
  await page.evaluate((id) => widget.setAttribute("conversation", id), group);
  const notice = page.locator(".unsent").filter({ hasText: "Call me" });
  await notice.getByRole("button", { name: "Discard" }).click();
  await becomes(() => page.getByRole("alert").count(), 0);
});

test("a page's display does not push the composer out", async (t) => {
  const { alice, bob, direct } = await cast();
  for (let n = 0; n < 20; n++) await say(bob, direct, "Chatter");
  const page = await embed(
    t,
    `<style>dengon-chat { display: block; height: 400px }</style>${tag(alice, `conversation="${direct}"`)}`,
  );
  assert.ok(await within(composer(page), page.locator("dengon-chat")));
});

test("a page's colours and type stay outside", async (t) => {
  const { alice, shop } = await cast();
  const style =
    "* { color: rgb(255, 0, 0); font-size: 40px; letter-spacing: 9px; text-transform: uppercase; --text: red }";
  const page = await embed(t, `<style>${style}</style>${tag(alice, `inbox="${shop}"`)}`);
  const looks = await page.getByRole("heading").evaluate((heading) => {
    const { color, fontSize, letterSpacing, textTransform } = getComputedStyle(heading);
    return [color, fontSize, letterSpacing, textTransform];
  });
  assert.deepEqual(looks, ["rgb(24, 33, 38)", "15.75px", "normal", "none"]);
});

test("hidden hides it, and it then reads nothing and tells the page the unread count", async (t) => {
  const { alice, agent, shop, inquiry } = await cast();
  const page = await embed(t, `<style>dengon-chat { display: flex }</style>${tag(alice, `inbox="${shop}" hidden`)}`);
  await page.locator("textarea").waitFor({ state: "attached" });
  assert.equal(await page.locator("dengon-chat").isVisible(), false);
  for (const body of ["We do", "To most places"]) await say(agent, inquiry, body);
  await becomes(() => page.evaluate(() => unread.at(-1)), 2);
  assert.equal(await position(alice, inquiry)(), 1);
  await page.evaluate(() => widget.removeAttribute("hidden"));
  await becomes(() => page.evaluate(() => unread.at(-1)), 0);
});

test("a conversation's widget tells the unread count too, and 0 on signing out", async (t) => {
  const { alice, bob, direct } = await cast();
  await say(bob, direct, "Hello");
  const page = await embed(t, `<div hidden>${tag(alice, `conversation="${direct}"`)}</div>`);
  await becomes(() => page.evaluate(() => unread), [1]);
  await page.evaluate(() => void Object.assign(widget, { token: null }));
  await becomes(() => page.evaluate(() => unread), [1, 0]);
});

test("typing sets off none of the page's shortcuts, and it does not take the focus on loading", async (t) => {
  const { alice, direct } = await cast();
  const shortcut = `addEventListener("keydown", (event) => event.key === "/" && event.target.tagName !== "TEXTAREA" && event.preventDefault())`;
  const page = await embed(t, `${tag(alice, `conversation="${direct}"`)}<script>${shortcut}</script>`);
  assert.equal(await hasFocus(composer(page))(), false);
  await composer(page).pressSequentially("and/or");
  assert.equal(await composer(page).inputValue(), "and/or");
});

test("text is readable on any accent", async (t) => {
  const { alice, shop } = await cast();
  const page = await embed(t, tag(alice, `inbox="${shop}"`));
  await inLog(page, "ship abroad").waitFor();
  for (const accent of ["#ffe14d", "#777", "tomato", "navy"]) {
    await page.evaluate((accent) => widget.style.setProperty("--dengon-accent", accent), accent);
    await assertAccessible(page, accent);
  }
});

test("a broadcast leaves a half-written form alone", async (t) => {
  const { alice, manager, shop, inquiry } = await cast();
  await mutate(alice, "setStatus", { conversationId: inquiry, status: "SOLVED" });
  const page = await embed(t, tag(alice, `inbox="${shop}"`));
  await page.getByLabel("Subject").fill("Sizes");
  await composer(page).fill("Do you have");
  await mutate(manager, "broadcast", { inboxId: shop, clientBroadcastId: "1", content: { body: "Sale!" } });
  await page.getByText(/unread message|Sale!/).waitFor();
  assert.deepEqual(
    [await composer(page).inputValue(), await page.getByLabel("Subject").inputValue()],
    ["Do you have", "Sizes"],
  );
});

test("an unread answer in an older inquiry can be reached", async (t) => {
  const { alice, agent, shop, inquiry } = await cast();
  await say(agent, inquiry, "We ship everywhere");
  await ask(alice, shop, "Another matter");
  const page = await embed(t, tag(alice, `inbox="${shop}"`));
  await inLog(page, "Another matter").waitFor();
  await page.getByRole("button", { name: "Your inquiries 1 unread" }).click();
  await assertAccessible(page, "the list");
  await page.getByRole("button", { name: /We ship everywhere/ }).click();
  await becomes(() => read(alice, inquiry, "unreadCount"), { unreadCount: 0 });
});

test("the form says that it adds to an existing inquiry, and loses no subject to it", async (t) => {
  const { bob, shop } = await cast();
  const id = await opened(null, "ensureInquiry", { inboxId: shop, requesterId: bob, key: "order-3" });
  const page = await embed(t, tag(bob, `inbox="${shop}" key="order-3"`));
  await page.getByText("your message is added to it").waitFor();
  await page.getByLabel("Subject").fill("Colour");
  await composer(page).fill("Is it red?");
  await say(null, id, "Paid");
  await page.getByText("What you write is added to it").waitFor();
  await composer(page).press("Enter");
  await becomes(() => stored(bob, id), ["Paid", "Colour\nIs it red?"]);
});

test("the focus stays after the first message, and what is typed meanwhile follows it into the inquiry", async (t) => {
  const { bob, shop } = await cast();
  const page = await embed(t, tag(bob, `inbox="${shop}"`));
  await composer(page).click();
  const away = await outage(page.context());
  await page.keyboard.type("First\nSecond\nThi");
  await away.end();
  await page.getByRole("log").waitFor();
  await page.keyboard.type("rd\n");
  await becomes(() => inquiriesOf(bob, "lastSequence"), [{ lastSequence: 3 }]);
  assert.deepEqual(await stored(bob, (await inquiriesOf(bob, "id"))[0].id), ["First", "Second", "Third"]);
});

test("an automated message is not grouped with a person's", async (t) => {
  const { alice, agent, shop, inquiry } = await cast();
  const bot = `bot-${shop}`;
  await mutate(null, "upsertUsers", { users: [{ id: bot, bot: true }] });
  await mutate(null, "setInboxMember", { inboxId: shop, userId: bot, role: "AGENT" });
  await say(bot, inquiry, "We are closed");
  await say(agent, inquiry, "Not quite");
  await say(bot, inquiry, "Rate us");
  const page = await embed(t, tag(alice, `inbox="${shop}"`));
  for (const [text, byline] of Object.entries({ "Not quite": "Corner Shop", "Rate us": "Corner ShopAutomated" })) {
    const shown = (line) => [line.clientHeight > 1, line.textContent];
    assert.deepEqual(await message(page, text).locator(".byline").evaluate(shown), [true, byline]);
  }
});

test("it works under the manual's Content-Security-Policy, typing included", async (t) => {
  const { alice, bob, direct } = await cast();
  const [, given] = (await readFile("docs/screens.md", "utf8")).match(/^Content-Security-Policy: ([^`]*)/m);
  const policy = given
    .replace(/\s+/g, " ")
    .replaceAll("https://chat.example.com", address())
    .replaceAll("wss://chat.example.com", address().replace("http", "ws"));
  Object.assign(host.reset(), {
    body: tag(alice, `conversation="${direct}"`),
    headers: { "content-security-policy": `default-src 'none'; ${policy.replace("img-src", "img-src 'self'")}` },
  });
  const page = await (await profile(t)).newPage();
  await page.goto(host.origin);
  await attach(page, await photo(page));
  await write(page, "Look");
  await page.getByRole("log").getByAltText("photo.png").waitFor();
  await becomes(async () => {
    await mutate(bob, "sendTyping", { conversationId: direct });
    return page.getByText("is typing").count();
  }, 1);
});

test("a new token leaves its user where they were typing, and their upload under way", async (t) => {
  const { alice, shop } = await cast();
  const page = await embed(t, tag(alice, `inbox="${shop}"`));
  const toList = () => page.getByRole("button", { name: "Your inquiries" }).click();
  await toList();
  await page.getByRole("button", { name: "New inquiry" }).click();
  await composer(page).fill("Another matter");
  await toList();
  await page.getByRole("button", { name: /ship abroad/ }).click();
  const uploads = [];
  await page.route("**/attachments", (route) => uploads.push(route));
  await attach(page, await photo(page));
  await composer(page).fill("Like");
  await becomes(() => uploads.length, 1);
  await page.evaluate((token) => widget.setAttribute("token", token), tokenFor(alice, 600));
  await becomes(hasFocus(composer(page)), true);
  await page.keyboard.type(" this\n");
  await uploads[0].continue();
  await becomes(
    () => inquiriesOf(alice, "lastMessage { body attachments { name } }"),
    [{ lastMessage: { body: "Like this", attachments: [{ name: "photo.png" }] } }],
  );
  assert.equal(uploads.length, 1);
});

test("null signs out while the server is away, once, and not before a token has been given", async (t) => {
  const { alice, direct } = await cast();
  const page = await embed(t, tag(null, `conversation="${direct}"`));
  const set = (page, token) => page.evaluate((token) => void Object.assign(widget, { token }), token);
  const holds = async (text) => (await inStorage(page)).includes(text);
  await set(page, server.user(alice).token);
  await composer(page).fill("Her draft");
  const away = await outage(page.context());
  await page.reload();
  await set(page, null);
  assert.ok(await holds("Her draft"));
  await set(page, server.user(alice).token);
  await set(page, null);
  assert.ok(!(await holds("Her draft")));

  await away.end();
  const other = await page.context().newPage();
  await other.goto(host.origin);
  await set(other, server.user(alice).token);
  await composer(other).fill("A later one");
  await becomes(() => holds("A later one"), true);
  await set(page, null);
  assert.ok(await holds("A later one"));
});

test("a follow-up that was typed in the form joins its inquiry, though that was opened while the form was away", async (t) => {
  const { bob, shop, direct } = await cast();
  const page = await embed(t, tag(bob, `inbox="${shop}"`));
  await composer(page).click();
  const away = await outage(page.context());
  await page.keyboard.type("First\nSecond");
  await page.evaluate((id) => widget.setAttribute("conversation", id), direct);
  await away.end();
  await becomes(async () => (await inStorage(page)).includes("First"), false);
  await page.reload();
  await inLog(page, "First").waitFor();
  await composer(page).press("Enter");
  await becomes(() => inquiriesOf(bob, "lastSequence"), [{ lastSequence: 2 }]);
});
