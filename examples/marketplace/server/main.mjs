// Starts a dengon of its own, and the marketplace in front of it.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Chat } from "./chat.mjs";
import { subscribe } from "./hooks.mjs";
import { forwardSocket } from "./proxy.mjs";
import { routes } from "./routes.mjs";

const host = createServer().listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
await once(host, "listening");
const origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (host.address()).port}`;

const settings = {
  DENGON_LISTEN: "127.0.0.1:0",
  DENGON_DATA_DIR: mkdtempSync(join(tmpdir(), "dengon-marketplace-")),
  DENGON_JWT_SECRET: randomBytes(32).toString("hex"),
  DENGON_BACKEND_KEY: randomBytes(32).toString("hex"),
  // For the widget, which calls dengon directly.
  DENGON_ALLOWED_ORIGINS: origin,
};
const manifest = fileURLToPath(new URL("../../../Cargo.toml", import.meta.url));
const [program = "", ...words] = process.env.DENGON_BIN
  ? [process.env.DENGON_BIN]
  : ["cargo", "run", "--release", "--manifest-path", manifest, "--"];
const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("DENGON_"));
const dengon = spawn(program, [...words, "serve"], {
  env: { ...Object.fromEntries(inherited), ...settings },
  stdio: ["ignore", "pipe", "inherit"],
});
dengon.on("exit", (code) => process.exit(code ?? 1));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => dengon.kill());
process.on("exit", () => {
  dengon.kill();
  rmSync(settings.DENGON_DATA_DIR, { recursive: true, force: true });
});
const [listening] = await once(createInterface(dengon.stdout), "line");

const chat = new Chat(listening.split(" ").at(-1), settings.DENGON_JWT_SECRET, settings.DENGON_BACKEND_KEY);
await chat.syncShop();
await chat.setRules();
const handle = routes(chat, await subscribe(chat, origin), origin);
host.on("request", (request, response) =>
  handle(request, response).catch((error) => {
    console.error(error);
    response.writeHead(500).end();
  }),
);
host.on("upgrade", (request, socket, head) => forwardSocket(chat.url, request, socket, head));
console.log(`The marketplace is at ${origin}`);
