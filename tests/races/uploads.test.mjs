// An upload's bytes last exactly as long as a message carries them. The calls are in different conversations, so
// that the upload is all that they share.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { history } from "../faults/stored.mjs";
import { sentFile, sweep } from "./files.mjs";
import { unlessRefused } from "./node.mjs";
import { onTwoNodes } from "./pair.mjs";
import { race } from "./race.mjs";

onTwoNodes("an upload", (pair) => {
  /** A file that one message carries, and another conversation to send it to. */
  async function stageFile() {
    const [user] = await pair.near.users("uploader");
    const [here, there] = [await pair.near.group(user), await pair.near.group(user)];
    const file = await sentFile(pair, user, here);
    return { ...file, user, there, sendAgain: (node) => file.send(node, there) };
  }

  test("is sent again while its only message is deleted", (t) => {
    let lastSweep;
    return race(t, pair, async () => {
      const { user, there, content, sendAgain, remove, swept } = await stageFile();
      let sent;
      return {
        calls: { send: (node) => unlessRefused("NOT_FOUND", sendAgain(node)), delete: (node) => remove(node) },
        async check({ send }) {
          sent = send?.message;
          assert.equal((await history(pair.near, user, there)).length, sent ? 1 : 0);
          return sent ? "send" : "delete";
        },
        async later() {
          lastSweep ??= sweep(pair);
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
      const { sendAgain, remove, swept } = await stageFile();
      const { message } = await sendAgain(pair.near);
      return {
        calls: { one: (node) => remove(node), other: (node) => remove(node, message.id) },
        later: swept,
      };
    }));
});
