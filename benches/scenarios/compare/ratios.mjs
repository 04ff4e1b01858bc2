// How many times better dengon is than the mean of the peer's runs, and the least that it must be.

import { sum } from "../../harness/measure.mjs";

/** @import { Figures } from "./rounds.mjs" */
/** @typedef {{ side: string, phases: Record<string, Figures> }} Run */
/** @typedef {keyof typeof DATABASES} Database */
/** @typedef {{ database: Database, value: number, ratio: number, floor: number }} Lead */
/** @typedef {{ label: string, figure: keyof typeof UNITS, peer: number[], leads: Lead[] }} Row */

export const DATABASES = { sqlite: "SQLite", postgres: "PostgreSQL" };
const UNITS = { cpuMs: " ms", perSecond: "", p50Ms: " ms", memoryMiB: " MiB" };
/** @type {[label: string, phase: string, figure: Row["figure"], floors: Record<Database, number>][]} */
const MEASURES = [
  ["CPU per send", "send", "cpuMs", { sqlite: 5, postgres: 4 }],
  ["Sends a second", "send", "perSecond", { sqlite: 3, postgres: 3 }],
  ["CPU per page of history", "history", "cpuMs", { sqlite: 3, postgres: 3 }],
  ["CPU per conversation list", "list", "cpuMs", { sqlite: 2, postgres: 2 }],
  ["Send to subscriber", "live", "p50Ms", { sqlite: 2, postgres: 1 }],
  ["Memory", "send", "memoryMiB", { sqlite: 5, postgres: 5 }],
];
const MAX_PEER_SPREAD = 1.3;

/**
 * A row for each measure that both the peer and dengon have.
 * @param {Run[]} runs
 * @returns {Row[]}
 */
export function ratios(runs) {
  return MEASURES.flatMap(([label, phase, figure, floors]) => {
    const of = (/** @type {string} */ side) =>
      runs.flatMap((run) => (run.side === side ? (run.phases[phase]?.[figure] ?? []) : []));
    const peer = of("postgraphile");
    const theirs = sum(peer) / peer.length;
    const leads = /** @type {Database[]} */ (Object.keys(DATABASES)).flatMap((database) =>
      of(database).map((value) => {
        const ratio = figure === "perSecond" ? value / theirs : theirs / value;
        return { database, value, ratio, floor: floors[database] };
      }),
    );
    return peer.length > 0 && leads.length > 0 ? [{ label, figure, peer, leads }] : [];
  });
}

/** @param {Row[]} rows */
export function shortfalls(rows) {
  return rows.flatMap(({ label, leads }) =>
    leads
      .filter(({ ratio, floor }) => !(Number.isFinite(ratio) && ratio >= floor))
      .map(({ database, ratio, floor }) => `${label} on ${DATABASES[database]}: ${times(ratio)}, not ${floor}×`),
  );
}

/** @param {Row[]} rows */
export function unsteady(rows) {
  return rows
    .filter(({ peer }) => Math.max(...peer) > MAX_PEER_SPREAD * Math.min(...peer))
    .map(({ label, figure, peer }) => `${label} went from ${peer.map((value) => show(value, figure)).join(" to ")}`);
}

/**
 * In Markdown, with the columns lined up.
 * @param {Row[]} rows
 */
export function table(rows) {
  const head = [
    "",
    "PostGraphile (each run)",
    ...(rows[0]?.leads ?? []).map(({ database }) => `dengon, ${DATABASES[database]}`),
  ];
  const body = rows.map(({ label, figure, peer, leads }) => [
    label,
    `${show(sum(peer) / peer.length, figure)} (${peer.map((value) => show(value, figure)).join(", ")})`,
    ...leads.map(({ value, ratio, floor }) => `${show(value, figure)}: ${times(ratio)}, floor ${floor}×`),
  ]);
  const widths = head.map((_, n) => Math.max(...[head, ...body].map((cells) => cells[n]?.length ?? 0)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, n) => cell.padEnd(widths[n] ?? 0)).join(" | ")} |`)
    .join("\n");
}

/**
 * Rounded down, so that a ratio under its floor never reads as the floor.
 * @param {number} ratio
 */
export function times(ratio) {
  return `${(Math.floor(ratio * 10) / 10).toFixed(1)}×`;
}

/**
 * @param {number} value
 * @param {Row["figure"]} figure
 */
function show(value, figure) {
  return value.toFixed(UNITS[figure] === " ms" ? 2 : 0) + UNITS[figure];
}
