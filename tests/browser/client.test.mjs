// The headless client's rules, with no screen in between.

import assert from "node:assert/strict";
import { test } from "node:test";
import { repeat } from "../../benches/harness/load.mjs";
import {
  address,
  becomes,
  cast,
  intercept,
  mutate,
  profile,
  read,
  say,
  server,
  setHidden,
  useStage,
} from "./stage.mjs";
import { tokenFor } from "./steps.mjs";

useStage();

/** A page whose `client` follows the conversation `chat`, the `list` and the `notifications`. */
async function follow(t, user, id, prepare) {
  const page = await (await profile(t)).newPage();
  await page.exposeFunction("freshToken", () => (typeof user === "function" ? user() : server.user(user).token));
  await prepare?.(page);
  await page.goto(`${address()}/healthz`);
  await page.evaluate(async (id) => {
    window.connect = (await import("/web/client/index.js")).connect;
    window.client = connect({ url: location.origin, token: freshToken });
    window.chat = client.open(id);
    window.list = client.watch("{ conversations { nodes { id } } }");
    window.notifications = client.watch("{ notifications { nodes { conversation { id } } } }");
  }, id);
  return page;
}

const bodies = (page) => () => page.evaluate(() => chat.state.messages.map(({ body }) => body));
const settled = async (page, status = "live") => {
  await becomes(() => page.evaluate(() => [client.state.status, chat.state.status]), [status, "ready"]);
  // The rounds that the opening RESYNC set off would otherwise fetch what a test means to hide.
  await page.waitForTimeout(700);
};
const mute = (page, muted) =>
  page.evaluate((muted) => {
    window.muted = muted;
  }, muted);

test("clients of one account share one stream, and typing and a team's inquiry one socket", async (t) => {
  const { alice, support, inquiry } = await cast();
  const made = { streams: 0, sockets: 0 };
  const page = await follow(t, support, inquiry, (page) => {
    page.on("request", (request) => {
      made.streams += request.headers().accept === "text/event-stream";
    });
    page.on("websocket", () => made.sockets++);
  });
  await page.evaluate((id) => {
    window.other = connect({ url: location.origin, token: freshToken }).open(id);
  }, inquiry);
  await settled(page);
  await mutate(alice, "sendTyping", { conversationId: inquiry });
  await becomes(
    () => page.evaluate(() => [chat, other].map(({ state }) => state.typists[0]?.name)),
    ["Alice", "Alice"],
  );
  await say(alice, inquiry, "Hello?");
  await becomes(() => page.evaluate(() => [other.state.messages.length, other.state.typists.length]), [2, 0]);
  assert.deepEqual(made, { streams: 1, sockets: 1 });
});

test("it carries on with a fresh token when one expires, and across a restart", async (t) => {
  const { alice, bob, direct } = await cast();
  let asked = 0;
  const page = await follow(t, () => tokenFor(alice, asked++ ? 3600 : 2), direct);
  await becomes(() => asked > 1, true);
  await settled(page);
  await server.kill();
  await becomes(() => page.evaluate(() => client.state.status), "offline");
  await server.launch();
  await say(bob, direct, "Back again");
  await becomes(bodies(page), ["Back again"]);
  await settled(page);
});

test("connecting again waits for a token that is already being fetched", async (t) => {
  const { alice, direct } = await cast();
  let [asked, answer] = [0];
  const slow = new Promise((resolve) => {
    answer = resolve;
  });
  const page = await follow(t, () => (asked++ ? slow : tokenFor(alice, 3)), direct);
  // So that a request meets the expiry before the stream, which pauses first, does.
  await page.evaluate(() => setInterval(() => client.request("{ viewer { __typename } }").catch(() => {}), 50));
  await becomes(() => asked > 1, true);
  await page.waitForTimeout(1000);
  assert.equal(asked, 2);
  answer(tokenFor(alice, 3600));
  await settled(page);
});

test("an event that comes during the first load is not lost", async (t) => {
  const { alice, bob, direct } = await cast();
  await say(bob, direct, "One");
  const page = await follow(t, alice, direct, (page) =>
    intercept(page, "query History", async (route) => {
      const response = await route.fetch();
      await page.waitForFunction(() => window.client?.state.status === "live");
      await say(bob, direct, "Two");
      await page.waitForTimeout(300);
      await route.fulfill({ response });
    }),
  );
  await becomes(bodies(page), ["One", "Two"]);
});

test("a gap is fetched, merged by id and ordered by sequence, in rounds", async (t) => {
  const { alice, bob, direct } = await cast();
  const first = await say(bob, direct, "One");
  const times = [];
  const page = await follow(t, alice, direct, (page) =>
    page.on("request", (request) => request.postData()?.includes("CatchUp") && times.push(Date.now())),
  );
  await settled(page);
  await mute(page, true);
  await mutate(bob, "editMessage", { messageId: first, body: "First" });
  await repeat(620, 20, () => say(bob, direct, "Missed"));
  await page.waitForTimeout(300);
  times.length = 0;
  await mute(page, false);
  await say(bob, direct, "Last");
  await becomes(bodies(page), ["First", ...Array(620).fill("Missed"), "Last"]);
  // Events that come late can complete the list before the next round has begun.
  await becomes(() => times.length > 5, true);
  assert.ok(times[5] - times[4] >= 190, "a round ends after five pages, and the next waits its turn");
});

test("it checks when the tab returns, every 30 s while connected, and every 5 s while visible and disconnected", async (t) => {
  const { alice, bob, direct } = await cast();
  const page = await follow(t, alice, direct, (page) => page.clock.install());
  await settled(page);
  await mute(page, true);
  await say(bob, direct, "One");
  await setHidden(page, false);
  await becomes(bodies(page), ["One"]);
  await page.waitForTimeout(500);
  await say(bob, direct, "Two");
  // In two steps with a heartbeat between, or the stream would count as dead.
  await page.clock.fastForward(15_000);
  await mutate(alice, "markRead", { conversationId: direct, sequence: 1 });
  await page.waitForTimeout(300);
  assert.deepEqual(await bodies(page)(), ["One"]);
  await page.clock.fastForward(15_000);
  await page.waitForTimeout(1000);
  assert.deepEqual(await page.evaluate(() => [client.state.status, chat.state.messages.length]), ["live", 2]);

  const cut = await follow(t, alice, direct, async (page) => {
    await page.clock.install();
    await intercept(page, "subscription", (route) => route.abort());
  });
  await settled(cut, "offline");
  await setHidden(cut, true);
  await say(bob, direct, "Three");
  await cut.clock.fastForward(60_000);
  await cut.waitForTimeout(300);
  assert.equal((await bodies(cut)()).length, 2);
  await cut.evaluate(() => {
    window.isHidden = false;
  });
  await cut.clock.fastForward(5000);
  await becomes(bodies(cut), ["One", "Two", "Three"]);
});

test("a failed send is kept, and can be repeated as it was or discarded", async (t) => {
  const { alice, direct } = await cast();
  const inputs = [];
  const page = await follow(t, alice, direct, (page) =>
    intercept(page, "mutation Send(", (route) =>
      inputs.push(route.request().postDataJSON().variables.input) > 2 ? route.continue() : route.abort(),
    ),
  );
  await settled(page);
  const shown = await page.evaluate(() => {
    for (const body of ["Kept", "Dropped"]) chat.send({ body });
    return chat.state.pending.length;
  });
  assert.equal(shown, 2);
  await becomes(
    () => page.evaluate(() => chat.state.pending.map(({ error }) => error?.code)),
    ["UNAVAILABLE", "UNAVAILABLE"],
  );
  assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
  await page.evaluate(() => {
    const [kept, dropped] = chat.state.pending;
    chat.retry(kept.clientMessageId);
    chat.discard(dropped.clientMessageId);
  });
  await becomes(bodies(page), ["Kept"]);
  assert.deepEqual([inputs[2], await page.evaluate(() => chat.state.pending)], [inputs[0], []]);
});

test("receiving marks nothing, and a deletion clears the quotes of it", async (t) => {
  const { alice, bob, direct } = await cast();
  const original = await say(bob, direct, "Secret");
  await repeat(55, 5, () => say(bob, direct, "Chatter"));
  await say(bob, direct, "Reply", { replyToId: original });
  const page = await follow(t, alice, direct);
  await settled(page);
  const reply = () => page.evaluate(() => chat.state.messages.at(-1).replyTo);
  assert.equal((await reply()).quote.excerpt, "Secret");
  await mutate(bob, "deleteMessage", { messageId: original });
  await becomes(reply, { messageId: original, quote: null });
  assert.deepEqual(
    [(await bodies(page)()).length, await read(alice, direct, "lastReadSequence")],
    [50, { lastReadSequence: 0 }],
  );
});

for (const how of ["an event", "a refused fetch", "the end of the sign-in"]) {
  test(`everything of a conversation is dropped on ${how}`, async (t) => {
    const { alice, bob, group } = await cast();
    await say(bob, group, "For members");
    const page = await follow(t, alice, group, (page) => intercept(page, "mutation Send(", (route) => route.abort()));
    await page.evaluate(() => chat.send({ body: "Unsent" }));
    await settled(page);
    const holders = () =>
      page.evaluate((id) => [chat, list, notifications].map(({ state }) => JSON.stringify(state).includes(id)), group);
    assert.deepEqual(await holders(), [true, true, true]);
    // The lists must not need a fetch of their own to let go.
    await intercept(page, "nodes { id }", (route) => route.abort());
    await mute(page, how === "a refused fetch");
    if (how === "the end of the sign-in") await mutate(null, "upsertUsers", { users: [{ id: alice, active: false }] });
    else await mutate(bob, "removeGroupMember", { conversationId: group, userId: alice });
    if (how === "a refused fetch") await setHidden(page, false);
    await becomes(holders, [false, false, false]);
    assert.deepEqual(await page.evaluate(() => [chat.state.status, chat.state.messages, chat.state.pending]), [
      "lost",
      [],
      [],
    ]);
  });
}

test("with keep, a program's sends outlast a reload, and it can open at a place", async (t) => {
  const { alice, bob, direct } = await cast();
  await repeat(120, 10, () => say(bob, direct, "Chatter"));
  const page = await (await profile(t)).newPage();
  const start = async () => {
    await page.goto(`${address()}/healthz`);
    await page.evaluate(
      async ([token, id]) => {
        window.client = (await import("/web/client/index.js")).connect({ url: location.origin, token, keep: true });
        window.chat = client.open(id, { at: 30 });
        if (!localStorage.length) chat.send({ body: "Early", files: [new File(["a"], "a.txt")] });
      },
      [server.user(alice).token, direct],
    );
  };
  let failing = true;
  await intercept(page, "mutation Send(", (route) => (failing ? route.abort() : route.continue()));
  const pending = () =>
    page.evaluate(() => chat.state.pending.map(({ content, error }) => [content.body, error?.code]));
  for (let load = 0; load < 2; load++) {
    await start();
    await becomes(pending, [["Early", "UNAVAILABLE"]]);
  }
  failing = false;
  await becomes(pending, []);
  const span = () =>
    page.evaluate(() => [chat.state.messages[0].sequence, chat.state.messages.at(-1).sequence, chat.state.hasNewer]);
  await becomes(span, [5, 79, true]);
  await page.evaluate(() => chat.loadNewer());
  assert.deepEqual(
    [await span(), await page.evaluate(() => chat.state.messages.at(-1).attachments.length)],
    [[5, 121, false], 1],
  );
});

test("without keep, a failed send holds up no other", async (t) => {
  const { alice, direct } = await cast();
  const page = await follow(t, alice, direct, (page) => intercept(page, '"First"', (route) => route.abort()));
  await page.evaluate(() => {
    for (const body of ["First", "Second"]) chat.send({ body });
  });
  await becomes(bodies(page), ["Second"]);
});
