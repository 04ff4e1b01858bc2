// One subscription, over either transport.

import { request } from "node:http";
import { createInterface } from "node:readline";
import WebSocket from "ws";

/** @import { Client } from "./client.mjs" */
/** @typedef {string | { query: string, variables: Record<string, unknown> }} Operation */
/** @typedef {{ closed: Promise<unknown>, close: () => void }} Subscription */

/**
 * @param {Client} client
 * @param {Operation} operation
 * @param {(result: any) => void} onResult
 * @param {Operation[]} more Further subscriptions on the same socket, whose results go the same way.
 * @returns {Subscription}
 */
export function overWebSocket({ url, token }, operation, onResult, ...more) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/graphql`, "graphql-transport-ws");
  /** @param {object} message */
  const send = (message) => socket.send(JSON.stringify(message));
  /** @type {(one: Operation, number: number) => void} */
  const subscribe = (one, n) =>
    send({ type: "subscribe", id: String(n + 1), payload: typeof one === "string" ? { query: one } : one });
  socket.on("open", () => send({ type: "connection_init", payload: { authorization: `Bearer ${token}` } }));
  socket.on("message", (bytes) => {
    const { type, payload } = JSON.parse(String(bytes));
    if (type === "connection_ack") [operation, ...more].forEach(subscribe);
    else if (type === "next") onResult(payload);
    else if (type !== "ping") socket.terminate();
  });
  // A close follows every error.
  socket.on("error", () => {});
  return { closed: new Promise((resolve) => socket.on("close", resolve)), close: () => socket.terminate() };
}

/** @type {(client: Client, query: string, onResult: (result: any) => void) => Subscription} */
export function overEvents({ url, token }, query, onResult) {
  const headers = { authorization: `Bearer ${token}`, accept: "text/event-stream" };
  const outgoing = request(
    `${url}/graphql?${new URLSearchParams({ query })}`,
    { headers, agent: false },
    (response) => {
      createInterface(response)
        .on("line", (line) => line.startsWith("data: {") && onResult(JSON.parse(line.slice("data: ".length))))
        .on("error", () => {});
    },
  );
  outgoing.on("error", () => {}).end();
  return { closed: new Promise((resolve) => outgoing.on("close", resolve)), close: () => outgoing.destroy() };
}
