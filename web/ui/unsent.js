// Signs, outside a conversation, that something there has failed: a job in the outbox, or words that are a draft again.

import { component } from "./component.js";
import { h } from "./dom.js";
import { button, said } from "./parts.js";
import { trouble } from "./pending.js";
import { t } from "./words.js";

/** @import { Self } from "./component.js" */
/** @import { Child } from "./dom.js" */
/** @import { Refused, Text } from "./drafts.js" */
/** @import { Session } from "./session.js" */
/** @typedef {Refused & { body: string, discard: () => void }} Failed */

/**
 * @param {Session} client
 * @returns {Failed[]}
 */
const handedBack = ({ keeping: { shelf } }) =>
  [...shelf.state.items].flatMap(([key, item]) => {
    const { refused, body = "" } = /** @type {Partial<Text>} */ (item);
    return refused ? [{ ...refused, body, discard: () => shelf.remove(key) }] : [];
  });

/**
 * @param {Session} client
 * @returns {Failed[]}
 */
function failures(client) {
  const { outbox } = client.keeping;
  const jobs = outbox.state.jobs
    .filter(({ error }) => error)
    .map((job) => ({
      ...job,
      body: job.task.kind === "action" ? "" : (job.task.content.body ?? ""),
      discard: () => outbox.discard(job.id),
    }));
  return [...jobs, ...handedBack(client)];
}

/**
 * Whether something of that conversation's has failed.
 * @param {Session} client
 * @param {string} lane
 */
export const failedIn = (client, lane) => failures(client).find((one) => one.lane === lane);

/**
 * Draws again when `failedIn` may have changed, but not at each key, as following the shelf would.
 * @param {Session} client
 * @param {Self} self
 */
export function followFailures(client, self) {
  self.follow(client.keeping.outbox);
  self.followPart(client.keeping.shelf, () => String(handedBack(client).map(({ lane }) => lane)));
}

/** @typedef {{ client: Session, shown: string | undefined, opener: (failed: Failed) => Child }} Props */

/** Names each conversation, other than the one shown, in which something has failed. */
export const Unsent = component("dengon-unsent", (/** @type {Props} */ props, self) => {
  const { client } = props;
  self.follow(client.keeping.outbox);
  self.follow(client.keeping.shelf);

  /** @param {Failed} failed */
  const sign = (failed) => {
    const { lane, task, title = "", refusal, body, discard } = failed;
    const words =
      task.kind === "action"
        ? t("Not done in “{0}”: {1}.", title, task.label)
        : t(refusal ? "Not sent to {0}." : "Not sent to {0} yet.", title);
    const opener = props.opener(failed);
    // Where its conversation cannot be opened, the notice would otherwise stay for good.
    const stranded = !opener && Boolean(refusal);
    return h(
      "div.unsent",
      { key: lane, role: "alert" },
      h("span", null, words, " ", trouble(failed), stranded && body && said(body, "q.clip")),
      stranded ? button(t(task.kind === "action" ? "Close" : "Discard"), discard) : opener,
    );
  };

  return () => {
    const lanes = [...new Set(failures(client).map(({ lane }) => lane))].filter((lane) => lane !== props.shown);
    return lanes.flatMap((lane) => failedIn(client, lane) ?? []).map(sign);
  };
});
