// An upload's bytes last exactly as long as a message carries them. The calls are in different conversations, so
// that the upload is all that they share.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { test } from "node:test";
import { history } from "../faults/stored.mjs";
import { fresh, unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";
import { until } from "./until.mjs";

onTwoNodes("an upload", (pair) => {
  async function isStored(content) {
    const folder = join(pair.near.server.settings.DENGON_DATA_DIR, "files");
    const names = await readdir(folder, { recursive: true });
    // Some are folders, and some have just been swept.
    const contents = await Promise.all(names.map((name) => readFile(join(folder, name), "utf8").catch(() => null)));
    return contents.includes(content);
  }

  /** A file that one message carries. */
  async function sentFile() {
    const [user] = await pair.near.users("uploader");
    const [here, there, content] = [await pair.near.group(user), await pair.near.group(user), randomUUID().repeat(100)];
    const form = `--edge\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n${content}\r\n--edge--\r\n`;
    const body = { type: "multipart/form-data; boundary=edge", content: form };
    const { id } = await json(await pair.near.client(user).request("POST", "/attachments", body));
    const send = (node, to) => node.send(user, to, fresh("a file"), { uploadIds: [id] });
    const { message } = await send(pair.near, here);
    assert.ok(await isStored(content), "the file is not where this test looks for it");
    return {
      user,
      there,
      content,
      sendAgain: (node) => send(node, there),
      remove: (node, messageId = message.id) => node.mutate(user, "deleteMessage", { messageId }),
      swept: () => until("the bytes to be swept", async () => !(await isStored(content))),
    };
  }

  /** Nothing tells of a sweep but a file that goes. */
  async function sweep() {
    const { remove, swept } = await sentFile();
    await remove(pair.near).then(swept);
  }

  test("is sent again while its only message is deleted", (t) => {
    let lastSweep;
    return race(t, pair, async () => {
      const { user, there, content, sendAgain, remove, swept } = await sentFile();
      let sent;
      return {
        calls: { send: (node) => unlessRefused("NOT_FOUND", sendAgain(node)), delete: (node) => remove(node) },
        async check({ send }) {
          sent = send?.message;
          assert.equal((await history(pair.near, user, there)).length, sent ? 1 : 0);
          return sent ? "send" : "delete";
        },
        async later() {
          lastSweep ??= sweep();
          await lastSweep;
          if (sent) {
            for (const node of pair.nodes) {
              assert.equal(await text(await node.client(user).request("GET", sent.attachments[0].url)), content);
            }
            // A use that was counted twice would keep it for good.
            await remove(pair.near, sent.id);
          }
          await swept();
        },
      };
    });
  });

  test("loses its last two messages at once", (t) =>
    race(t, pair, async () => {
      const { sendAgain, remove, swept } = await sentFile();
      const { message } = await sendAgain(pair.near);
      return {
        calls: { one: (node) => remove(node), other: (node) => remove(node, message.id) },
        later: swept,
      };
    }));
});
