// What surrounds every screen: the state of the sign-in and the connection, and the failures of what is inside.

import { asFailure } from "../client/failure.js";
import { VIEWER } from "../client/operations.js";
import { coalesced } from "../client/timing.js";
import { component } from "./component.js";
import { h } from "./dom.js";
import { iconButton, loading, notice } from "./parts.js";
import { isSession } from "./session.js";
import { explain, t } from "./words.js";

/** @import { Client } from "../client/client.js" */
/** @import { Child } from "./dom.js" */
/** @import { Session } from "./session.js" */

const FAILURE_SHOWN_MS = 8000;
const PROBE_EVERY_MS = 3000;

/** @param {Child} [action] */
export const signInNotice = (action) =>
  notice(t("Sign in through the app that brought you here to see your messages."), action);

/** @typedef {{ client: Client, content: (client: Session) => Child, signedOut?: Child }} Props */

export const Frame = component("dengon-frame", (/** @type {Props} */ props, self) => {
  const { client } = props;
  const state = self.state({ failure: "", outage: "" });
  let timer = 0;
  /** @param {string} failure */
  const show = (failure) => {
    state.failure = failure;
    clearTimeout(timer);
    if (failure) timer = setTimeout(show, FAILURE_SHOWN_MS, "");
  };
  self.element.addEventListener("dengon-failure", (event) => show(explain(/** @type {CustomEvent} */ (event).detail)), {
    signal: self.signal,
  });

  // A stream also ends when its token does, or a proxy tires of it. Only a request that fails means offline.
  const probe = coalesced(async () => {
    if (client.state.status !== "offline" || self.signal.aborted) return;
    const failure = document.hidden ? null : await client.request(VIEWER, {}).then(() => null, asFailure);
    state.outage = failure
      ? t(failure.reason === "NO_TOKEN" ? "Signing in again…" : "You are offline. Reconnecting…")
      : "";
    probe();
  }, PROBE_EVERY_MS);
  let following = false;
  const onChange = () => {
    if (client.state.status === "offline") probe();
    else state.outage = "";
    if (client.keeping && !following) {
      following = true;
      const { keeping } = client;
      let { dropped } = keeping.state;
      const onRemoval = () => {
        show(
          keeping.state.dropped > dropped
            ? t("What you had not sent was removed, since you no longer have access there.")
            : t("The message that you were editing was deleted under the retention period."),
        );
        dropped = keeping.state.dropped;
      };
      self.onEnd(keeping.subscribe(onRemoval));
    }
    self.update();
  };
  self.onEnd(client.subscribe(onChange));
  onChange();

  return () => {
    const { status } = client.state;
    if (status === "signed-out") return signInNotice(props.signedOut);
    return [
      h("div.offline", { role: "status" }, status === "offline" && state.outage),
      isSession(client) ? props.content(client) : loading(),
      state.failure &&
        h(
          "div.toast",
          { role: "alert" },
          state.failure,
          iconButton("close", t("Close"), () => show("")),
        ),
    ];
  };
});
