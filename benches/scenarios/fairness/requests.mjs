// Bytes that arrive and are then held: requests that never end, and buffers that a large one leaves behind.

import { setTimeout as sleep } from "node:timers/promises";
import { createUsers, repeat } from "../../harness/load.mjs";
import { MIB } from "../../harness/measure.mjs";

/** @import { Caller, Crowd } from "../../harness/crowd.mjs" */

const CONNECTIONS = 600;
const RECONNECT_MS = 250;

/**
 * Large bodies first, then small ones that fill whatever room those leave.
 * @param {Crowd} crowd
 * @param {Caller} caller
 */
function stopBodies(crowd, caller) {
  const [large, small] = [Buffer.alloc(900_000, " "), Buffer.alloc(20_000, " ")];
  for (let n = 0; n < 120; n++) crowd.postAndStall(caller, { "content-length": 1_000_000 }, large);
  crowd.later(2000, () => {
    for (let n = 0; n < CONNECTIONS; n++) crowd.postAndStall(caller, { "content-length": 25_000 }, small);
  });
}

/** Most of a final text frame of 1 MiB, with a mask of zeros (RFC 6455, 5.2). */
function unfinishedFrame() {
  const header = Buffer.alloc(14);
  header.writeUInt16BE(0x81ff);
  header.writeBigUInt64BE(BigInt(MIB), 2);
  return Buffer.concat([header, Buffer.alloc(900_000, " ")]);
}

/** @type {Record<string, import("../fairness.mjs").Case>} */
export default {
  async "half-bodies"(server) {
    await createUsers(server.backend(), ["caller"]);
    return (crowd) => stopBodies(crowd, "caller");
  },

  async "anonymous-half-bodies"() {
    return (crowd) => stopBodies(crowd, null);
  },

  async "anonymous-half-headers"() {
    // Just short of the 128 KiB at which the server refuses them.
    const headers = { padding: "x".repeat(120_000) };
    return (crowd) => {
      for (let n = 0; n < CONNECTIONS; n++) crowd.postAndStall(null, headers);
    };
  },

  async "half-frames"(server) {
    await createUsers(server.backend(), ["caller"]);
    const frame = unfinishedFrame();
    return (crowd) => repeat(CONNECTIONS, 50, async () => (await crowd.openSocket("caller"))?.wire.write(frame));
  },

  async "anonymous-half-frames"() {
    const frame = unfinishedFrame();
    return (crowd) =>
      crowd.withoutPause(CONNECTIONS, async () => {
        const open = await crowd.openSocket(null);
        open?.wire.write(frame);
        await open?.closed;
        await sleep(RECONNECT_MS);
      });
  },

  // Each is owed a pong, and none is read.
  async pings(server) {
    await createUsers(server.backend(), ["caller"]);
    const ping = Buffer.concat([Buffer.from([0x89, 0x80 | 125, 0, 0, 0, 0]), Buffer.alloc(125)]);
    const pings = Buffer.concat(Array(8000).fill(ping));
    return (crowd) =>
      repeat(2, 2, async () => {
        const open = await crowd.openSocket("caller");
        open?.socket.pause();
        const flood = () => void open?.wire.write(pings, (error) => error || flood());
        flood();
      });
  },

  async "whole-frames"(server) {
    await createUsers(server.backend(), ["caller"]);
    const query = "{ viewer { user { id } } }".padEnd(900_000);
    const message = Buffer.from(JSON.stringify({ type: "subscribe", id: "1", payload: { query } }));
    return (crowd) =>
      repeat(CONNECTIONS, 50, async () => (await crowd.openSocket("caller"))?.socket.send(message, { binary: false }));
  },
};
