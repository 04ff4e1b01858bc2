// Files, and whether their bytes are still in the nodes' folder.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fresh } from "./node.mjs";
import { until } from "./until.mjs";

async function isStored(pair, content) {
  const folder = join(pair.near.server.settings.DENGON_DATA_DIR, "files");
  const names = await readdir(folder, { recursive: true });
  // Some are folders, and some have just been swept.
  const contents = await Promise.all(names.map((name) => readFile(join(folder, name), "utf8").catch(() => null)));
  return contents.includes(content);
}

/** A new file that one message carries, beside `more` of the message's content. */
export async function sentFile(pair, user, conversationId, more) {
  const content = randomUUID().repeat(100);
  const form = `--edge\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n${content}\r\n--edge--\r\n`;
  const body = { type: "multipart/form-data; boundary=edge", content: form };
  const { id } = await json(await pair.near.client(user).request("POST", "/attachments", body));
  const send = (node, to) => node.send(user, to, fresh("a file"), { uploadIds: [id], ...more });
  const { message } = await send(pair.near, conversationId);
  assert.ok(await isStored(pair, content), "the file is not where this test looks for it");
  return {
    content,
    message,
    send,
    remove: (node, messageId = message.id) => node.mutate(user, "deleteMessage", { messageId }),
    swept: () => until("the bytes to be swept", async () => !(await isStored(pair, content))),
  };
}

/** Waits for a sweep, of which nothing tells but a file that goes. */
export async function sweep(pair) {
  const [user] = await pair.near.users("uploader");
  const { remove, swept } = await sentFile(pair, user, await pair.near.group(user));
  await remove(pair.near).then(swept);
}
