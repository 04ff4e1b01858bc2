// Choices that a seed repeats.

import { createHash } from "node:crypto";

/** Returns a function that draws from 0 up to 1. Each name has its own series, whatever the others draw. */
export function seeded(seed, name) {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

export const pick = (random, list) => list[Math.floor(random() * list.length)];
