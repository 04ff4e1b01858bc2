// The manual's three steps for changing both secrets, on two nodes that are in use throughout.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { mutation } from "../../benches/harness/client.mjs";
import { Cluster } from "../faults/cluster.mjs";
import { fresh, Node } from "../races/node.mjs";
import { until } from "../races/until.mjs";
import { DAY, nowInSeconds } from "./stage.mjs";

const NEW = { secret: "the-next-jwt-secret-0123456789abcdef", key: "the-next-backend-key-0123456789abcdef" };
const VIEWER = "{ viewer { id } }";
/** How many rounds each user makes after every stop and every start of a node. */
const ROUNDS = 4;

const settingsFor = (main, secondary) => ({
  DENGON_JWT_SECRET: main.secret,
  DENGON_BACKEND_KEY: main.key,
  DENGON_JWT_SECRET_SECONDARY: secondary?.secret,
  DENGON_BACKEND_KEY_SECONDARY: secondary?.key,
});

function tokenFor(sub, { secret }) {
  const parts = [{ alg: "HS256" }, { sub, exp: nowInSeconds() + DAY }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

const bearing = (server, token) => Object.assign(server.backend(), { token });

async function cookieFrom(server, token) {
  const response = await bearing(server, token).request("POST", "/session");
  return response.resume().headers["set-cookie"][0].split(";")[0];
}

async function useCookie(server, cookie) {
  const response = await fetch(`${server.url}/graphql?query=${VIEWER}`, { headers: { cookie } });
  const { errors } = await response.json();
  if (errors) throw new Error(JSON.stringify(errors));
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Hands requests to the nodes that are up, and retries none. */
class Balancer {
  #busy = new Map();

  constructor(servers) {
    this.up = [...servers];
  }

  async pass(turn, request) {
    const server = this.up[turn % this.up.length];
    this.#busy.set(server, (this.#busy.get(server) ?? 0) + 1);
    return request(server).finally(() => this.#busy.set(server, this.#busy.get(server) - 1));
  }

  async drain(server) {
    this.up = this.up.filter((other) => other !== server);
    await until("its requests to end", () => !this.#busy.get(server));
  }
}

const skip = !process.env.DENGON_TEST_POSTGRES && "two nodes need PostgreSQL";

test("both secrets are changed on two nodes with no request refused", { skip }, async (t) => {
  const cluster = new Cluster();
  t.after(() => cluster.stop());
  await cluster.start();
  const [servers, first] = [cluster.nodes, new Node(cluster.nodes[0])];
  const OLD = { secret: first.server.settings.DENGON_JWT_SECRET, key: first.server.settings.DENGON_BACKEND_KEY };
  const ids = await first.users("ann", "ben", "cho");
  const conversationId = await first.group(null, ...ids);
  const signIn = async (id, secrets) => {
    const token = tokenFor(id, secrets);
    return { token, cookie: await cookieFrom(first.server, token) };
  };
  // Each user holds every session that they have been given, until it expires.
  const users = await Promise.all(ids.map(async (id) => ({ id, sessions: [await signIn(id, OLD)], rounds: 0 })));
  const [outlived] = users[0].sessions;

  const [balancer, refused] = [new Balancer(servers), []];
  let [backendKey, sent, isOver] = [OLD.key, 0, false];
  const send = async (server, token) => {
    const input = { conversationId, clientMessageId: fresh("message"), content: { body: "Hello" } };
    await bearing(server, token).graphql(mutation("send"), { input });
    sent++;
  };
  // Its turn moves by one each round, so that each credential goes to both nodes, and each new cookie to the other one.
  const round = async ({ sessions, rounds: turn }) => {
    for (const { token, cookie } of sessions) {
      await balancer.pass(turn, (server) => send(server, token));
      await balancer.pass(turn, (server) => useCookie(server, cookie));
      const made = await balancer.pass(turn, (server) => cookieFrom(server, token));
      await balancer.pass(turn + 1, (server) => useCookie(server, made));
    }
    await balancer.pass(turn, (server) => send(server, backendKey));
  };
  const load = users.map(async (user) => {
    for (; !isOver; user.rounds++) await round(user).catch((error) => refused.push(error.message));
  });
  const someRounds = () => {
    const goals = users.map(({ rounds }) => rounds + ROUNDS);
    return until("the users' rounds", () => users.every(({ rounds }, n) => rounds >= goals[n]));
  };
  const roll = async (settings) => {
    for (const server of servers) {
      await balancer.drain(server);
      process.kill(server.pid, "SIGTERM");
      await Promise.all([until("the node to stop", () => !isRunning(server.pid)), someRounds()]);
      Object.assign(server.settings, settings);
      await server.launch();
      balancer.up.push(server);
      await someRounds();
    }
  };

  try {
    await assert.rejects(signIn(ids[0], NEW), /UNAUTHENTICATED/);
    await roll(settingsFor(OLD, NEW));

    await roll(settingsFor(NEW, OLD));
    backendKey = NEW.key;
    for (const user of users) user.sessions = [...user.sessions, await signIn(user.id, NEW)];
    await someRounds();

    // The old sessions are dropped rather than left to expire, so that one can show below what refuses it.
    for (const user of users) user.sessions = user.sessions.slice(1);
    await someRounds();
    await roll(settingsFor(NEW));
  } finally {
    isOver = true;
    await Promise.all(load);
  }

  assert.deepEqual(refused, []);
  t.diagnostic(`${sent} sends`);
  const position = "query ($id: ID!) { conversation(id: $id) { lastSequence } }";
  for (const server of servers) {
    const { conversation } = await bearing(server, NEW.key).graphql(position, { id: conversationId });
    assert.equal(conversation.lastSequence, sent);
    await assert.rejects(send(server, OLD.key), /UNAUTHENTICATED/);
    await assert.rejects(send(server, outlived.token), /UNAUTHENTICATED/);
    await assert.rejects(useCookie(server, outlived.cookie), /UNAUTHENTICATED/);
  }
});
