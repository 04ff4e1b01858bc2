// `npm run compare:plot -- RESULTS.json PLOT.svg` draws the plot of a saved run, and prints its table.

import { readFileSync, writeFileSync } from "node:fs";
import { plot } from "./plot.mjs";
import { ratios, table } from "./ratios.mjs";

const [from, to] = process.argv.slice(2);
if (!from || !to) throw new Error("usage: npm run compare:plot -- RESULTS.json PLOT.svg");
const rows = ratios(JSON.parse(readFileSync(from, "utf8")).runs);
if (rows.length === 0) throw new Error(`${from} does not hold both PostGraphile's figures and dengon's`);
writeFileSync(to, plot(rows));
console.log(table(rows));
