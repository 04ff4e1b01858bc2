// The patterns and programs of docs/safety.md, taken from the page and run against a server.

import assert from "node:assert/strict";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { mutation } from "../benches/harness/client.mjs";
import { Server } from "../benches/harness/server.mjs";
import { RULES as EXAMPLE_RULES } from "../examples/marketplace/server/rules.mjs";

const REFUSED = {
  phone: [
    "+81 90-1234-5678",
    "+819012345678",
    "WhatsApp+14155550132",
    "+1 (415) 555-0132",
    "+44 (0)20 7946 0958",
    "+33 6 12 34 56 78",
    "Call 415-555-0132.",
    "415.555.0132",
    "415 555 0132",
    "(415)555-0132",
    "1-800-555-0199",
    "090-1234-5678",
    "電話は09012345678です",
    "０９０－１２３４－５６７８",
    "０９０ー１２３４ー５６７８まで",
    "090ｰ1234ｰ5678",
    "090‐1234‐5678",
    "090−1234−5678",
    "090 - 1234 - 5678",
    "０８０　１２３４　５６７８",
    "090\u200b1234\u200b5678",
    "TEL03-1234-5678",
    "℡：03(1234)5678",
    "（06）1234-5678",
    "045-123-4567",
    "0467-12-3456",
    "01267-2-3456",
    "センター0120-123-456",
    "0800-123-4567",
    "050-1234-5678",
    "1行目\n070-1234-5678\n3行目",
  ],
  email: [
    "Write to first.last+shop@mail.example.org!",
    "メールはｎａｍｅ＠ｅｘａｍｐｌｅ．ｊｐまで",
    "NAME@EXAMPLE.COM",
  ],
  link: [
    "HTTP://192.0.2.1/pay",
    "ｈｔｔｐｓ：／／example.test",
    "詳細はwww.example.testへ",
    "example.comを見て",
    "See example.net.",
    "line.me/ti/p/abc",
  ],
};

const ORDINARY = [
  "It is $1,299.99, or 1299.99 + 15.00 for shipping",
  "１２，８００円（送料＋７５０円）",
  "1 000 000 or 10000000000",
  "1000〜2000円、3000-5000円",
  "12/30/2026, 01-05-2026 or 05.01.2026",
  "01-05-2026 10:30",
  "01-05-2026 500円",
  "2026-01-05T09:00:00+09:00",
  "２０２６年１月５日 ０９：００ー１８：００",
  "20260105",
  "Open 09:00-12:00 13:00-17:00, or 0900-1700",
  "Order 1001",
  "Order 112-3456789-0123456",
  "注文番号123456-20261230-0123456789",
  "ORD-0123456789 and AB0123456789",
  "追跡番号は0123-4567-8901です",
  "1Z999AA10123456784",
  "ISBN 978-4-06-123456-7",
  "〒060-0001 北1条西2-3-4",
  "ZIP 94103-1234",
  "120 x 60 x 75 cm, version 1.2.3",
  "@seller see you @ 5.30",
  "Thanks.Come at noon, e.g. on Friday",
  "Awww.That is nice",
  "ありがとうwww",
  "invoice.pdf",
];

const read = (path) => readFileSync(path, "utf8");
const PAGE = read("docs/safety.md");

/** The page's block of code that holds `text`. */
const block = (page, text) =>
  [...page.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code).find((code) => code.includes(text));

const RULES = JSON.parse(block(PAGE, '"id": "phone"'));

const folder = mkdtempSync(join(tmpdir(), "dengon-manual-"));
const server = new Server();
let receiver;
let conversationId;

function load(name, code) {
  writeFileSync(join(folder, name), code);
  return import(join(folder, name));
}

const mutate = async (client, name, input, selection) =>
  (await client.graphql(mutation(name, selection), { input }))[name];

const setRules = (rules) => mutate(server.backend(), "setContentRules", { rules });

/** The body as it was stored, or the notice with which it was refused. */
async function send(body, content) {
  const input = { conversationId, clientMessageId: randomUUID(), content: { body, ...content } };
  try {
    return (await mutate(server.user("buyer"), "send", input, "message { body }")).message;
  } catch (error) {
    if (!error.message.includes("CONTENT_REFUSED")) throw error;
    return { notice: JSON.parse(error.message)[0].extensions.notice };
  }
}

/** Sets the rules, and checks that each text is refused by the rule with the id beside it, or for null by none. */
async function assertVerdicts(rules, expected) {
  await setRules(rules);
  const actual = [];
  for (const [text] of expected) {
    const { notice } = await send(text);
    actual.push([text, notice ? rules.find((rule) => rule.notice === notice).id : null]);
  }
  assert.deepEqual(actual, expected);
}

before(async () => {
  const DENGON_SEND_CHECK_SECRET = `whsec_${randomBytes(32).toString("base64")}`;
  Object.assign(process.env, { DENGON_SEND_CHECK_SECRET, PORT: "0" });
  await load("is-genuine.mjs", block(read("docs/webhooks.md"), "function isGenuine"));
  ({ receiver } = await load("receiver.mjs", block(PAGE, "createServer")));
  if (!receiver.listening) await once(receiver, "listening");

  server.prepare();
  Object.assign(server.settings, {
    DENGON_SEND_CHECK_URL: `http://127.0.0.1:${receiver.address().port}/`,
    DENGON_SEND_CHECK_SECRET,
    DENGON_SEND_CHECK_TIMEOUT: "5s",
    DENGON_SEND_CHECK_ON_FAILURE: "refuse",
  });
  await server.launch();
  await mutate(server.backend(), "upsertUsers", { users: [{ id: "seller" }] });
  const direct = await mutate(server.user("buyer"), "openDirect", { userId: "seller" }, "conversation { id }");
  conversationId = direct.conversation.id;
});

after(async () => {
  await server.stop();
  receiver?.close();
  rmSync(folder, { recursive: true });
});

test("the patterns refuse contact details, and let prices, dates, times and order numbers pass", () =>
  assertVerdicts(RULES, [
    ...Object.entries(REFUSED).flatMap(([id, texts]) => texts.map((text) => [text, id])),
    ...ORDINARY.map((text) => [text, null]),
  ]));

test("the patterns do what the table below them says", () => {
  const quoted = (cell) => [...cell.matchAll(/`(.*?)`/g)].map(([, text]) => text);
  const expected = RULES.flatMap(({ id }) => {
    const [, refused, passed] = PAGE.match(new RegExp(`^\\| \`${id}\` \\|(.*)\\|(.*)\\|$`, "m"));
    return [...quoted(refused).map((text) => [text, id]), ...quoted(passed).map((text) => [text, null])];
  });
  return assertVerdicts(RULES, expected);
});

test("the marketplace example has the page's pattern for phone numbers", () => {
  const phone = (rules) => rules.find(({ id }) => id === "phone").pattern;
  assert.equal(phone(EXAMPLE_RULES), phone(RULES));
});

test("the word list matches whole English words, and Japanese ones anywhere", async () => {
  const { rule } = await load("words.mjs", block(PAGE, "anyOf"));
  await assertVerdicts(
    [rule],
    [
      ["Send me a Gift Card.", "payment"],
      ["支払いはＺｅｌｌｅで", "payment"],
      ["ｷﾞﾌﾄｶｰﾄﾞで直接どうですか", "payment"],
      ["A Gazelle bicycle", null],
      ["直接お渡しします", null],
    ],
  );
});

test("the receiver allows, rewrites and refuses, and answers no call that is unsigned", async () => {
  await setRules([]);
  assert.deepEqual(await send("Hello"), { body: "Hello" });
  assert.deepEqual(await send("Use 4111 1111 1111 1111."), { body: "Use [card number]." });

  const body = new FormData();
  body.set("file", new Blob(["Some text"]), "note.txt");
  const headers = { authorization: `Bearer ${server.user("buyer").token}` };
  const { id } = await (await fetch(`${server.url}/attachments`, { method: "POST", headers, body })).json();
  assert.deepEqual(await send("", { uploadIds: [id] }), { notice: "Files cannot be sent in a direct message." });

  assert.equal((await fetch(server.settings.DENGON_SEND_CHECK_URL, { method: "POST", body: "{}" })).status, 401);
});
