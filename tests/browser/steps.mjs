// Things that people do on the screens, and ways to see what came of them.

import { repeat } from "../../benches/harness/load.mjs";
import { cast, click, intercept, mutate, opened, read, say, server } from "./stage.mjs";

export const sideList = (page) => page.getByRole("region", { name: "List" });
export const row = (page, name) => sideList(page).getByRole("link", { name });
export const message = (page, text) => page.getByRole("article").filter({ hasText: text }).first();

/** The composer, whatever its mode and language. */
export const box = (page) => page.locator(".entry textarea");

export const ask = (user, inboxId, body) =>
  opened(user, "openInquiry", { inboxId, clientMessageId: body, content: { body } });

export const arrange = (one, other, subject) =>
  opened(null, "arrangeChat", { userIds: [one, other], key: "listing", subject });

/** A new cast, whose team takes the reports from now on. */
export async function moderated() {
  const people = await cast();
  await mutate(null, "setModerationInbox", { inboxId: people.team });
  return people;
}

export const report = (user, about, category = "SCAM", comment = "Please look at this") =>
  opened(user, "reportAbuse", { clientReportId: "1", category, comment, ...about });

export const configure = (inboxId, settings) => mutate(null, "configureInbox", { inboxId, ...settings });

const WEEK = ["SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"];

/** Hours from 9 to 17 in UTC, on the day after tomorrow alone, so that it is closed now and for a day to come. */
export function closedForNow() {
  const opensAt = new Date(Date.now() + 2 * 24 * 3600 * 1000);
  opensAt.setUTCHours(9, 0, 0, 0);
  const spans = [{ day: WEEK[opensAt.getUTCDay()], opens: "09:00", closes: "17:00" }];
  return { opensAt, hours: { timeZone: "UTC", spans } };
}

/** Holds back the requests whose body holds `text`, until the function that it gives is called. */
export async function hold(target, text) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await intercept(target, text, (route) => released.then(() => route.fallback()));
  return release;
}

export const pressKeys = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

export const NO_PHONES = "Phone numbers are not allowed.";
export const refusePhones = () =>
  mutate(null, "setContentRules", { rules: [{ id: "phone", pattern: "555-\\d{4}", notice: NO_PHONES }] });

/** Chooses from a message's menu. */
export async function act(page, text, action) {
  await message(page, text).getByRole("button", { name: "Actions" }).click();
  await click(page, action);
}

/** Follows a link within the app, with no reload. */
export const goTo = (page, route) =>
  page.evaluate(
    (hash) => {
      location.hash = hash;
    },
    String(new URLSearchParams(route)),
  );

/** The stored messages. Each is its body, or with a `selection` those fields. */
export async function stored(user, id, selection) {
  const query = `{ messages(conversationId: "${id}", last: 100) { nodes { ${selection ?? "body"} } } }`;
  return (await server.user(user).graphql(query)).messages.nodes.map((node) => (selection ? node : node.body));
}

export const position = (user, id) => async () => (await read(user, id, "lastReadSequence")).lastReadSequence;

/** Sends "Line 1." and so on, in order. */
export const lines = (user, id, count, from = 1) => repeat(count, 1, (n) => say(user, id, `Line ${from + n}.`));

/** Until `end` is called, no request reaches the API. The pages' own files still load. */
export async function outage(context) {
  const [api, refuse] = [/\/(graphql|attachments)$/, (route) => route.abort()];
  await context.route(api, refuse);
  return { end: () => context.unroute(api, refuse) };
}

/** Answers as the server does when it refuses. */
export const refusal = (code, reason) => ({ json: { errors: [{ message: "No.", extensions: { code, reason } }] } });

export const tokenFor = (user, seconds) => server.user(user, { exp: Date.now() / 1000 + seconds }).token;

/** The names of the files that the browser holds, and all else that it has stored. */
export const inStorage = (page) =>
  page.evaluate(async () => {
    const answer = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const files = [];
    for (const { name } of await indexedDB.databases()) {
      const database = await answer(indexedDB.open(name));
      for (const store of database.objectStoreNames)
        files.push(...(await answer(database.transaction(store).objectStore(store).getAll())));
      database.close();
    }
    return JSON.stringify([files.map(({ name }) => name), { ...localStorage }, { ...sessionStorage }]);
  });

/** Whether all of it is within the box, or else the window. */
export const within = async (inner, outer) => {
  const a = await inner.boundingBox();
  const b = outer ? await outer.boundingBox() : { x: 0, y: 0, ...inner.page().viewportSize() };
  return a.x >= b.x - 1 && a.y >= b.y - 1 && a.x + a.width <= b.x + b.width + 1 && a.y + a.height <= b.y + b.height + 1;
};

export const hasFocus = (locator) => () => locator.evaluate((element) => element.matches(":focus"));

/** Without the marks that isolate names. */
export const plain = (text) => text.replace(/[\u2068\u2069]/g, "");

export const textFile = (name, text = "Some text") => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
export const attach = (page, ...files) => page.locator("input[type=file]").setInputFiles(files);
