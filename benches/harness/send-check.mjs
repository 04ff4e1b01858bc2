// The host's end of the send check, on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const SEND_CHECK_SECRET = `whsec_${btoa("the-send-checks-secret-0123456789")}`;
/** Room for every waiting message to connect at once. */
const BACKLOG = 2048;

/**
 * Allows each message once `hold` has resolved for it. Returns the `settings` that make a server ask it.
 * @param {(message: { body: string }) => Promise<unknown>} hold
 */
export async function startSendCheck(hold) {
  const server = createServer(async (request, response) => {
    const { data } = /** @type {{ data: { message: { body: string } } }} */ (await json(request));
    await hold(data.message);
    response.writeHead(200, { "content-type": "application/json" }).end('{"allow": true}');
  });
  // Closing an idle connection could cross with a call that has just taken it up.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1", BACKLOG).unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    settings: {
      DENGON_SEND_CHECK_URL: `http://127.0.0.1:${port}/check`,
      DENGON_SEND_CHECK_SECRET: SEND_CHECK_SECRET,
      DENGON_SEND_CHECK_TIMEOUT: "5s",
      // So that a check which failed cannot pass for one which allowed.
      DENGON_SEND_CHECK_ON_FAILURE: "refuse",
    },
    stop: () => server.close().closeAllConnections(),
  };
}
