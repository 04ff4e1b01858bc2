// Starts `dengon demo` and a Chromium that can reach nothing but that server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const CDN_FILE = /^https:\/\/cdn\.jsdelivr\.net\/npm\/(?<name>[\w-]+)@(?<version>[\d.]+)\/(?<file>.+)$/;

/** Runs the demo on a free port, in a data directory that `stop` removes. */
export async function startDemo() {
  const binary = path.resolve(process.env.DENGON_BIN ?? path.join(ROOT, "target/debug/dengon"));
  assert.ok(existsSync(binary), `${binary} is missing: run \`cargo build\` or set DENGON_BIN`);

  const directory = await mkdtemp(path.join(tmpdir(), "dengon-browser-"));
  // A developer's own settings, such as a database URL, must not reach the demo.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("DENGON_"));
  const child = spawn(binary, ["demo"], {
    cwd: directory,
    env: { ...Object.fromEntries(inherited), DENGON_DATA_DIR: directory, DENGON_LISTEN: "127.0.0.1:0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGKILL");
    await exited;
    await rm(directory, { recursive: true, force: true });
  };

  const lines = [];
  const deadline = setTimeout(() => child.kill("SIGKILL"), 60_000);
  for await (const line of createInterface({ input: child.stdout })) {
    lines.push(line);
    if (line.startsWith("Press Ctrl-C")) break;
  }
  clearTimeout(deadline);
  child.stdout.resume();

  const output = lines.join("\n");
  const origin = output.match(/^dengon is listening on (http:\/\/\S+)/m)?.[1];
  if (!origin || !lines.at(-1).startsWith("Press Ctrl-C")) {
    await stop();
    assert.fail(`the demo did not start. It printed:\n${output}`);
  }

  const linkFor = (userId, screen = "GraphiQL") => {
    const link = lines.find((line) => line.includes(`${userId}, ${screen}:`))?.match(/http\S+/)?.[0];
    assert.ok(link, `no sign-in link for ${userId} in:\n${output}`);
    return link;
  };
  return { origin, linkFor, stop, binary, output };
}

/** The program that the environment's `variable` names, or else the first of `names` on PATH. */
export function findProgram(variable, names) {
  const program =
    process.env[variable] ||
    names
      .flatMap((name) => process.env.PATH.split(path.delimiter).map((directory) => path.join(directory, name)))
      .find((candidate) => existsSync(candidate));
  assert.ok(program, `no ${names[0]} on PATH: install it or set ${variable}`);
  return program;
}

/**
 * Launches the browser that CHROMIUM_BIN names, or else one on PATH. The headless shell takes about half the time, but
 * has no notifications.
 */
export function launchChromium({ args = [], notifications = false } = {}) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath = findProgram("CHROMIUM_BIN", notifications ? names : ["chromium-headless-shell", ...names]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...args] });
}

/**
 * Opens a browser profile in which the CDN's files come from node_modules, so Chromium checks the page's
 * integrity hashes against the real packages. A request to anywhere else, or an uncaught error, fails the test.
 */
export async function openProfile(t, browser, origin) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 1000 } });
  context.setDefaultTimeout(20_000);
  const problems = [];
  t.after(async () => {
    await context.close();
    assert.deepEqual(problems, []);
  });

  context.on("weberror", (error) => problems.push(`uncaught: ${error.error()}`));
  context.on("console", (message) => {
    if (message.text().includes("integrity")) problems.push(message.text());
  });
  await context.route(
    (url) => url.origin !== origin,
    async (route) => {
      const url = route.request().url();
      try {
        await route.fulfill({ path: await packageFile(url), headers: { "access-control-allow-origin": "*" } });
      } catch (error) {
        problems.push(`${url}: ${error.message}`);
        await route.abort();
      }
    },
  );
  return context;
}

async function packageFile(url) {
  assert.match(url, CDN_FILE, "not a pinned file of an npm package");
  const { name, version, file } = url.match(CDN_FILE).groups;
  const directory = path.join(ROOT, "node_modules", name);
  const installed = JSON.parse(await readFile(path.join(directory, "package.json"), "utf8")).version;
  assert.equal(version, installed, `${name} ${installed} is installed`);
  return path.join(directory, file);
}
