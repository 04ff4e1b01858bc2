// The example of docs/moving-in.md, taken from the page and imported.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { BINARY, Server } from "../benches/harness/server.mjs";

const PAGE = readFileSync("docs/moving-in.md", "utf8");

test("the format's example imports without a warning, and reads as it says", async (t) => {
  const server = new Server();
  t.after(() => server.stop());
  server.prepare();
  const folder = join(server.settings.DENGON_DATA_DIR, "history");
  mkdirSync(join(folder, "files"), { recursive: true });
  writeFileSync(join(folder, "dengon.jsonl"), PAGE.match(/^```jsonl\n(.*?)^```/ms)[1]);
  writeFileSync(join(folder, "files/menu.txt"), "Soup");
  const { stderr } = await promisify(execFile)(BINARY, ["import", folder], { env: server.settings });
  assert.equal(stderr, "");
  await server.launch();

  const { conversations } = await server.user("ann").graphql(`{ conversations { nodes { id unreadCount
    lastMessage { body actingAs { name } replyTo { quote { excerpt } } attachments { name } } } } }`);
  const [inquiry, direct] = conversations.nodes;
  assert.deepEqual([inquiry.unreadCount, direct.unreadCount], [0, 1]);
  assert.deepEqual([inquiry.lastMessage.body, inquiry.lastMessage.actingAs.name], ["This morning.", "Bike Shop"]);
  assert.deepEqual(direct.lastMessage, {
    body: "Here?",
    actingAs: { name: "Ben" },
    replyTo: { quote: { excerpt: "Lunch?" } },
    attachments: [{ name: "menu.txt" }],
  });
  const log = "query ($id: ID!) { inquiryLog(conversationId: $id) { nodes { kind body } } }";
  const { inquiryLog } = await server.user("aiko").graphql(log, { id: inquiry.id });
  assert.deepEqual(inquiryLog.nodes, [{ kind: "NOTE", body: "Rang the courier." }]);
});

test("the page names every field of the format", () => {
  const [, objects] = readFileSync("src/domain/custody/format.rs", "utf8").match(/^objects! \{(.*?)^\}/ms);
  const fields = [...objects.replace(/\/\/.*/g, "").matchAll(/(\w+): /g)].map(([, name]) =>
    name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()),
  );
  assert.ok(fields.length > 100);
  const named = new Set(
    PAGE.replace(/^```.*?^```/gms, "")
      .match(/`[^`]+`/g)
      .flatMap((code) => code.match(/\w+/g)),
  );
  assert.deepEqual(
    fields.filter((field) => !named.has(field)),
    [],
  );
});
