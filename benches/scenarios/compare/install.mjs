// What the peer needs and the project does not, fetched when it is first wanted.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {import("../../run.mjs").Bench["progress"]} Progress */

export const PEER_FOLDER = fileURLToPath(new URL("postgraphile", import.meta.url));
const MIN_NODE = 22;
const ADVICE = `PostGraphile needs Node.js ${MIN_NODE} or later: name one in DENGON_BENCH_NODE`;

/**
 * Returns PostGraphile's version.
 * @param {Progress} progress
 * @returns {string}
 */
export function installPeer(progress) {
  const changed = (/** @type {string} */ file) => statSync(join(PEER_FOLDER, file), { throwIfNoEntry: false })?.mtimeMs;
  // npm writes the first of these last, so an install that was cut short is also done again.
  if ((changed("node_modules/.package-lock.json") ?? 0) < (changed("package-lock.json") ?? 0)) {
    progress("installing PostGraphile");
    const options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", PEER_FOLDER];
    execFileSync("npm", ["ci", ...options], { stdio: ["ignore", "ignore", "inherit"] });
  }
  return JSON.parse(readFileSync(join(PEER_FOLDER, "node_modules/postgraphile/package.json"), "utf8")).version;
}

/**
 * The one that DENGON_BENCH_NODE names, or this one if it will do, or one from conda-forge.
 * @param {Progress} progress
 */
export function findNode(progress) {
  const willDo = (/** @type {string} */ version) => Number.parseInt(version, 10) >= MIN_NODE;
  const node =
    process.env.DENGON_BENCH_NODE || (willDo(process.versions.node) ? process.execPath : fetchNode(progress));
  const { stdout } = spawnSync(node, ["--print", "process.versions.node + '\\n' + process.execPath"]);
  const [version = "", path = ""] = String(stdout).split("\n");
  if (!willDo(version)) throw new Error(`${ADVICE}. ${node} is not one.`);
  return { version, path };
}

/** @param {Progress} progress */
function fetchNode(progress) {
  const prefix = resolve(process.env.CARGO_TARGET_DIR || "target", "nodejs");
  const node = join(prefix, "bin/node");
  if (existsSync(node)) return node;
  progress("fetching Node.js for PostGraphile");
  const options = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const { status } = spawnSync("micromamba", ["create", ...options, "nodejs=24"], { stdio: "inherit" });
  if (status !== 0) throw new Error(`${ADVICE}, or install micromamba to have it fetched.`);
  return node;
}
