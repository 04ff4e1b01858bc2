// The users' requests. Not by the harness's Client, which hands its callers node:http's streams: that costs more CPU a
// request than undici does, and here the load generator takes it from the servers whose rates are compared.

import { Pool } from "undici";
import { USERS } from "./data.mjs";

export const CLIENTS = 64;
const SILENCE_MS = 60_000;

/**
 * Returns a function that gives an operation's `data`, and rejects if it has errors. The connections end with the server.
 * @param {import("../../harness/server.mjs").Server} server
 * @returns {(user: number, query: string, variables?: Record<string, unknown>) => Promise<any>}
 */
export function connect(server) {
  const pool = new Pool(server.url, { connections: CLIENTS, headersTimeout: SILENCE_MS });
  const headers = Array.from({ length: USERS }, (_, user) => ({
    "content-type": "application/json",
    authorization: `Bearer ${server.user(String(user)).token}`,
  }));
  return async (user, query, variables) => {
    const body = JSON.stringify({ query, variables });
    const response = await pool.request({ method: "POST", path: "/graphql", headers: headers[user], body });
    const text = await response.body.text();
    if (response.statusCode !== 200) throw new Error(`the server answered ${response.statusCode}: ${text}`);
    const { data, errors } = JSON.parse(text);
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  };
}
