// The memory that an import takes for a row of photos, each of which is decoded for its thumbnail.

import { randomFillSync } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { runCommand } from "../../harness/command.mjs";
import { MIB } from "../../harness/measure.mjs";
import { Server } from "../../harness/server.mjs";
import { MAX_MIB } from "./commands.mjs";

/** @import { Case } from "../custody.mjs" */

const [PHOTOS, WIDTH, HEIGHT] = [20, 5712, 4284];

/** @param {number} value */
function bigEndian(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/**
 * @param {string} kind
 * @param {Buffer[]} parts
 */
function chunk(kind, ...parts) {
  const named = Buffer.concat([Buffer.from(kind), ...parts]);
  return Buffer.concat([bigEndian(named.length - kind.length), named, bigEndian(crc32(named))]);
}

/** In RGB and with some rows of noise, so that it is as large as a phone's JPEG, decoded or not. */
function png() {
  const row = 1 + 3 * WIDTH;
  const rows = Buffer.alloc(row * HEIGHT);
  for (let y = 0; y < HEIGHT; y += 8) randomFillSync(rows, y * row + 1, row - 1);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", bigEndian(WIDTH), bigEndian(HEIGHT), Buffer.of(8, 2, 0, 0, 0)),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND"),
  ]);
}

/** @type {Case} */
export default async function photos({ report, signal }) {
  const [folder, server] = [mkdtempSync(join(tmpdir(), "dengon-bench-")), new Server()];
  const lines = [
    ...["a", "b"].map((id) => ({ type: "user", id })),
    { type: "conversation", ref: "dm", kind: "DIRECT", memberIds: ["a", "b"] },
    ...Array.from({ length: PHOTOS }, (_, n) => {
      const files = [{ path: "photo.png", name: `${n}.png` }];
      return { type: "message", conversation: "dm", ref: n, createdAt: n, senderId: "a", files };
    }),
  ];
  try {
    writeFileSync(join(folder, "photo.png"), png());
    writeFileSync(join(folder, "dengon.jsonl"), lines.map((line) => JSON.stringify(line)).join("\n"));
    server.prepare();
    const mib = (await runCommand(server, ["import", folder], signal)).peakBytes / MIB;
    report(`importing ${PHOTOS} of ${WIDTH} by ${HEIGHT} pixels`, `peak ${mib.toFixed(0)} MiB`);
    if (mib >= MAX_MIB) throw new Error(`it took ${MAX_MIB} MiB or more`);
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}
