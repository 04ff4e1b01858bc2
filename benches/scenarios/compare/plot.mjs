// The ratios as bars in SVG. The scale is logarithmic, so that a lead of 2 can be read beside one of 20.

import { DATABASES, times } from "./ratios.mjs";

/** @import { Row } from "./ratios.mjs" */

const [WIDTH, LEFT, RIGHT, TOP] = [680, 190, 620, 36];
const [BAR, ROW] = [13, 42];
const TICKS = [1, 2, 3, 5, 10, 20, 50];
const COLOURS = { sqlite: "#0b6e63", postgres: "#c27c0e" };
const INK = "#182126";

/** @param {Row[]} rows */
export function plot(rows) {
  const values = rows.flatMap(({ leads }) => leads.flatMap(({ ratio, floor }) => [ratio, floor]));
  const [least, most] = [Math.min(1, ...values), Math.max(10, ...values)];
  const x = (/** @type {number} */ ratio) =>
    Math.round(LEFT + ((RIGHT - LEFT) * Math.log(ratio / least)) / Math.log(most / least));
  const bottom = TOP + rows.length * ROW;
  const height = bottom + 44;

  const grid = TICKS.filter((tick) => tick <= most).flatMap((tick) => [
    `<path d="M${x(tick)} ${TOP}V${bottom}" stroke="${tick === 1 ? INK : "#e3e6e8"}"/>`,
    `<text x="${x(tick)}" y="${bottom + 16}" text-anchor="middle">${tick}×</text>`,
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="${INK}">`,
    "<title>Times better than PostGraphile, on SQLite and on PostgreSQL</title>",
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="${LEFT}" y="22" fill="${COLOURS.sqlite}">■ ${DATABASES.sqlite}</text>`,
    `<text x="${LEFT + 80}" y="22" fill="${COLOURS.postgres}">■ ${DATABASES.postgres}</text>`,
    `${floorMark(LEFT + 195, 11)}<text x="${LEFT + 205}" y="22">Floor</text>`,
    ...grid,
    ...rows.flatMap((row, n) => bars(row, TOP + n * ROW + 6, x)),
    `<text x="${(LEFT + RIGHT) / 2}" y="${bottom + 36}" text-anchor="middle">Times better than PostGraphile, on a logarithmic scale</text>`,
    "</svg>\n",
  ].join("\n");
}

/**
 * @param {Row} row
 * @param {number} top
 * @param {(ratio: number) => number} x
 */
function bars({ label, leads }, top, x) {
  return [
    `<text x="${LEFT - 10}" y="${top + 19}" text-anchor="end">${label}</text>`,
    ...leads.map(({ database, ratio, floor }, n) => {
      const [y, from, to] = [top + n * (BAR + 3), x(Math.min(1, ratio)), x(Math.max(1, ratio))];
      const bar = `<rect x="${from}" y="${y}" width="${to - from}" height="${BAR}" fill="${COLOURS[database]}"/>`;
      return `${bar}${floorMark(x(floor), y)}<text x="${Math.max(to, x(floor)) + 7}" y="${y + 11}">${times(ratio)}</text>`;
    }),
  ];
}

/**
 * @param {number} x
 * @param {number} y
 */
function floorMark(x, y) {
  return `<rect x="${x - 2}" y="${y - 1}" width="4" height="${BAR + 2}" stroke="#fff"/>`;
}
