// The cookie under which requests, the socket and each `<img>` go.

import { token } from "./token";

const RETRY_MS = 2000;

/** Trades a fresh token for the cookie. It tries until it has, since graphql-ws does not outlast a failure here. */
export async function renewSession(complain: (error?: Error) => void): Promise<void> {
  for (let failed = false; ; failed = true) {
    try {
      const fresh = await token();
      if (!fresh) throw new Error("Sign in to the marketplace again.");
      const response = await fetch("/session", { method: "POST", headers: { authorization: `Bearer ${fresh}` } });
      if (!response.ok) throw new Error(`The chat answered ${response.status}.`);
      if (failed) complain();
      return;
    } catch (error) {
      complain(error as Error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
