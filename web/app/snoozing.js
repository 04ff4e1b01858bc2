// Putting an inquiry off.

import { act } from "../ui/actions.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, fault, field, form, input } from "../ui/parts.js";
import { hasPassed } from "../ui/ticking.js";
import { t, upcoming } from "../ui/words.js";
import { SNOOZE } from "./operations.js";

/** @import { PanelProps, Where } from "./triage.js" */

const MORNING_HOUR = 9;

/** @type {(where: Where, until: string | null) => void} */
export function snooze(where, until) {
  const words = until ? t("Snooze until {0}", upcoming(until)) : t("Wake");
  act(where, SNOOZE, { conversationId: where.details.id, until }, words);
}

const inHours = (/** @type {number} */ hours) => new Date(Date.now() + hours * 3600 * 1000).toISOString();

/** By the viewer's own clock. */
function morningIn(/** @type {number} */ days) {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, MORNING_HOUR).toISOString();
}

/**
 * Each time is worked out again when it is chosen, as the list may have been open for long.
 * @type {[import("../ui/words.js").Phrase, () => string][]}
 */
const QUICK_CHOICES = [
  ["In an hour", () => inHours(1)],
  ["In three hours", () => inHours(3)],
  ["Tomorrow", () => morningIn(1)],
  ["Next week", () => morningIn((8 - new Date().getDay()) % 7 || 7)],
];

export const Snoozing = component("dengon-snoozing", (/** @type {PanelProps} */ props, self) => {
  const { draft } = props;
  const state = self.state({ fault: "" });

  /** @param {string} until */
  const choose = (until) => {
    state.fault = hasPassed(until) ? t("Choose a time in the future.") : "";
    if (state.fault) return;
    snooze(props, until);
    props.onDone();
  };
  /** @param {string} typed */
  const onInput = (typed) => {
    draft.change({ typed });
    state.fault = "";
  };

  return () =>
    form(
      () => choose(new Date(draft.value.typed).toISOString()),
      h(
        "div.buttons",
        null,
        QUICK_CHOICES.map(([name, time]) =>
          button([t(name), h("small", null, upcoming(time()))], () => choose(time())),
        ),
      ),
      h(
        "div.inline",
        null,
        // Without a last year, its box takes six digits.
        field(
          t("Or until"),
          input("datetime-local", draft.value.typed, onInput, { required: true, max: "9999-12-31T00:00" }),
        ),
        h("button", null, t("Snooze until then")),
      ),
      fault(state.fault),
      h("small", null, t("It comes back sooner if the customer writes.")),
    );
});
