// The account's stream of changes: server-sent events, read with `fetch` so that the token can go in a header.

import { failure } from "./failure.js";
import { CHANGES } from "./operations.js";

/** @import { Change } from "./client.js" */
/** @import { Transport } from "./transport.js" */

/** The server sends a heartbeat every 10 s. */
const SILENCE_MS = 25_000;

/**
 * Resolves or rejects when the connection ends.
 * @param {Transport} transport
 * @param {AbortController} connection
 * @param {(change: Change) => void} onChange
 */
export async function readChanges(transport, connection, onChange) {
  const watchdog = () => setTimeout(() => connection.abort(), SILENCE_MS);
  await transport.credential.authorized(async (authorization) => {
    let timer = watchdog();
    try {
      const response = await transport.post(
        { query: CHANGES },
        { authorization, accept: "text/event-stream" },
        connection.signal,
      );
      const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
        clearTimeout(timer);
        timer = watchdog();
        const lines = (rest + read.value).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines.filter((line) => line.startsWith("data: {"))) {
          const { data, errors } = JSON.parse(line.slice("data: ".length));
          if (errors) throw failure(errors[0]);
          onChange(data.conversationChanged);
        }
      }
    } finally {
      clearTimeout(timer);
    }
  });
}
