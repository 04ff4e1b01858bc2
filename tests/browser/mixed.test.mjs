// Two people share one widget, and a seed mixes their typing with switching, reloads, outages and changes of token.
// SEEDS=1,2,3 chooses other seeds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pick, seeded } from "../faults/seeded.mjs";
import { becomes, cast, composer, hostPage, intercept, profile, server, useStage } from "./stage.mjs";
import { inStorage, outage, stored } from "./steps.mjs";

const STEPS = 70;

const host = await hostPage();
useStage(() => ({ DENGON_ALLOWED_ORIGINS: host.origin }));

for (const seed of (process.env.SEEDS ?? "1").split(",")) {
  test(`each message is stored once, in order, as its writer (seed ${seed})`, async (t) => {
    const { alice, bob, direct, group } = await cast();
    const [random, losses] = [seeded(seed, "steps"), seeded(seed, "losses")];
    /** What should be on the screen, and what should come to be stored. */
    const model = { user: alice, conversation: direct, drafts: new Map(), sent: [] };
    const here = () => `${model.user} ${model.conversation}`;
    host.routes["/token"] = (_, response) => response.end(server.user(model.user).token);
    const page = await (await profile(t)).newPage();
    const load = async () => {
      host.body = `<dengon-chat conversation="${model.conversation}"></dengon-chat><script>
        const widget = document.querySelector("dengon-chat");
        const fetchToken = async () => (await fetch("/token")).text();
        widget.token = fetchToken;</script>`;
      await page.goto(host.origin);
    };
    // Some sends are stored and never answered.
    await intercept(page, "mutation Send(", async (route) => {
      if (away || losses() > 0.25) return route.fallback();
      await route.fetch().catch(() => {});
      await route.abort();
    });

    let away = null;
    const endOutage = async () => {
      await away?.end();
      away = null;
    };
    /** A page that has nothing loaded needs the server before it has a box to type in. */
    const ready = async () => {
      if (away && (await composer(page).count()) === 0) await endOutage();
      assert.equal(await composer(page).inputValue(), model.drafts.get(here()) ?? "", `the draft after ${done}`);
    };
    let words = 0;
    const type = async () => {
      await ready();
      const word = `w${++words}.`;
      await composer(page).press("End");
      await composer(page).pressSequentially(word);
      model.drafts.set(here(), (model.drafts.get(here()) ?? "") + word);
    };
    const signIn = async (user) => {
      model.user = user;
      await page.evaluate(() => void Object.assign(widget, { token: fetchToken }));
    };
    const steps = {
      type,
      send: async () => {
        await type();
        await composer(page).press("Enter");
        model.sent.push({ user: model.user, conversation: model.conversation, body: model.drafts.get(here()) });
        model.drafts.delete(here());
      },
      switch: async () => {
        model.conversation = model.conversation === direct ? group : direct;
        await page.evaluate((id) => widget.setAttribute("conversation", id), model.conversation);
      },
      reload: load,
      outage: async () => {
        await ready();
        away ??= await outage(page.context());
      },
      recovery: endOutage,
      restart: async () => {
        await server.kill();
        await server.launch();
      },
      token: () => signIn(pick(random, [alice, bob])),
    };
    const often = ["type", "type", "send", "send", "send", "send", "send", "switch", "token", "outage"];

    const done = [];
    await load();
    for (let step = 0; step < STEPS; step++) {
      done.push(pick(random, [...often, ...Object.keys(steps)]));
      await steps[done.at(-1)]();
    }
    await endOutage();

    const sentBy = (user, id) =>
      model.sent.filter((one) => one.user === user && one.conversation === id).map(({ body }) => body);
    const storedBy = async (user, id) =>
      (await stored(user, id, "body viewerIsSender"))
        .filter(({ viewerIsSender }) => viewerIsSender)
        .map(({ body }) => body);
    // What someone left unsent goes when they are back.
    for (const user of [alice, bob]) {
      await signIn(user);
      await ready();
      for (const id of [direct, group]) await becomes(() => storedBy(user, id), sentBy(user, id));
      await becomes(async () => (await inStorage(page)).includes(`${user} job`), false);
    }
    assert.equal((await stored(alice, direct)).length + (await stored(alice, group)).length, model.sent.length);
    assert.deepEqual(
      Object.keys(steps).filter((name) => !done.includes(name)),
      [],
      "this seed leaves a kind of step out",
    );
  });
}
