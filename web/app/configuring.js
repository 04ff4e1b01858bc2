// The form for an inbox's hours, closed message, timers and switches. It saves only what has been changed in it.

import { asFailure } from "../client/failure.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { useLimits } from "../ui/limits.js";
import { button, checkbox, fault, form, loaded } from "../ui/parts.js";
import { textField } from "../ui/text-field.js";
import { explain, t } from "../ui/words.js";
import { hoursFields } from "./hours.js";
import { CONFIGURE_INBOX, INBOX_SETTINGS } from "./operations.js";
import { secondsOf, timerField, timerOf } from "./timers.js";

/** @import { Failure } from "../client/types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Phrase } from "../ui/words.js" */
/** @import { ConfiguredFragment } from "./operations.js" */
/** @import { SettingsProps } from "./inbox-settings.js" */
/** @import { Unit } from "./timers.js" */
/** @typedef {NonNullable<ReturnType<typeof valuesOf>>} Values */
/** @typedef {keyof Values} Name */

/** @type {Record<"replyWithinSeconds" | "solveAfterSeconds" | "escalateAfterSeconds", Unit[]>} */
const TIMER_UNITS = {
  // A day of opening hours would be 24 of them, which nobody means.
  replyWithinSeconds: ["hours", "minutes"],
  solveAfterSeconds: ["days", "hours", "minutes"],
  escalateAfterSeconds: ["days", "hours", "minutes"],
};

/** @param {ConfiguredFragment} inbox */
const valuesOf = ({ hours, settings }) =>
  settings && {
    hours,
    closedMessage: settings.closedMessage ?? "",
    replyWithinSeconds: timerOf(settings.replyWithinSeconds, TIMER_UNITS.replyWithinSeconds),
    solveAfterSeconds: timerOf(settings.solveAfterSeconds, TIMER_UNITS.solveAfterSeconds),
    escalateAfterSeconds: timerOf(settings.escalateAfterSeconds, TIMER_UNITS.escalateAfterSeconds),
    autoAssign: settings.autoAssign,
    asksForRating: settings.asksForRating,
  };

/** @param {Partial<Values>} changes */
const inputOf = ({ closedMessage, replyWithinSeconds, solveAfterSeconds, escalateAfterSeconds, ...asTheyAre }) => ({
  ...asTheyAre,
  closedMessage: closedMessage === undefined ? undefined : closedMessage.trim() || null,
  replyWithinSeconds: replyWithinSeconds && secondsOf(replyWithinSeconds),
  solveAfterSeconds: solveAfterSeconds && secondsOf(solveAfterSeconds),
  escalateAfterSeconds: escalateAfterSeconds && secondsOf(escalateAfterSeconds),
});

/** @type {(some: Partial<Values>, others: Partial<Values>) => Partial<Values>} Those that are not the same in the others. */
const differing = (some, others) =>
  Object.fromEntries(
    Object.entries(some).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(Reflect.get(others, name))),
  );

/** @type {(draft: { changes: Partial<Values>, basis: Partial<Values> }, stored: Values) => boolean} By a colleague. */
const isOvertaken = ({ changes, basis }, stored) =>
  Object.keys(differing(basis, stored)).some((name) => name in differing(changes, stored));

/**
 * Where a refusal is shown, and in which words. One about no field stands by the button.
 * @param {Failure} failure
 */
function placed(failure) {
  const { field = "" } = failure;
  if (field in TIMER_UNITS) return { name: field, words: t("Give a time between one second and one year.") };
  const ofHours = /^(hours|timeZone|spans|opens|closes|closedDates)\b/.test(field);
  return { name: ofHours ? "hours" : field === "closedMessage" ? field : "", words: explain(failure) };
}

export const Configuring = component("dengon-configuring", (/** @type {SettingsProps} */ props, self) => {
  const [{ client }, inboxId] = [props, props.desk.id];
  const inbox = self.own(
    client.watch(
      INBOX_SETTINGS,
      { id: inboxId },
      { pick: ({ inbox }) => inbox && valuesOf(inbox), polled: true, when: () => false },
    ),
  );
  const limits = useLimits(client, self);
  const state = self.state({ saving: false, saved: false, refusal: { name: "", words: "" } });
  /** What has been changed here, and what each of those was when that began. */
  const blank = { changes: /** @type {Partial<Values>} */ ({}), basis: /** @type {Partial<Values>} */ ({}) };
  const draft = new Draft(client, `settings ${inboxId}`, blank, { inboxId });
  self.follow(client.keeping.shelf);

  /** @type {(changes: Partial<Values>, basis: Values) => void} */
  const keep = (changes, basis) =>
    draft.change({ changes, basis: Object.fromEntries(Object.entries(basis).filter(([name]) => name in changes)) });
  const refuse = (name = "", words = "") => {
    state.refusal = { name, words };
    self.draw();
    self.element.querySelector(".fault")?.scrollIntoView({ block: "center" });
  };
  const discard = () => {
    draft.clear();
    refuse();
  };

  /** Whether a colleague has made a change that the form has yet to warn of. It then does. */
  const findsNewConflict = async () => {
    const [begun, shown] = [draft.value, inbox.state.data];
    const found = (await client.request(INBOX_SETTINGS, { id: inboxId })).inbox;
    const stored = found && valuesOf(found);
    if (!stored || !shown || isOvertaken(begun, shown) || !isOvertaken(begun, stored)) return false;
    inbox.set({ data: stored });
    return true;
  };

  const save = async () => {
    const { changes } = draft.value;
    if (state.saving) return;
    if (changes.hours?.spans.length === 0) return refuse("hours", t("Add hours to at least one day."));
    state.saving = true;
    refuse();
    try {
      if (await findsNewConflict()) return;
      const { configureInbox } = await client.request(CONFIGURE_INBOX, { input: { inboxId, ...inputOf(changes) } });
      const stored = valuesOf(configureInbox.inbox);
      inbox.set({ data: stored });
      // What was typed while it was on its way is still to be saved.
      if (stored) keep(differing(draft.value.changes, changes), stored);
      inbox.refresh();
      state.saved = true;
    } catch (thrown) {
      const { name, words } = placed(asFailure(thrown));
      refuse(name, words);
    } finally {
      state.saving = false;
    }
  };

  /** @param {Values} stored */
  const cards = (stored) => {
    const values = { ...stored, ...(props.mayConfigure && draft.value.changes) };
    /** @param {Partial<Values>} more */
    const change = (more) => {
      const changes = { ...draft.value.changes, ...more };
      // While a save is on its way, going back to what is stored is a change too.
      keep(state.saving ? changes : differing(changes, stored), { ...stored, ...draft.value.basis });
      if (state.refusal.name in more) state.refusal = { name: "", words: "" };
      state.saved = false;
    };
    /** @type {(name: Name, control: Child, hint?: Phrase) => Child} */
    const setting = (name, control, hint) =>
      h(
        "div.setting",
        null,
        control,
        hint && h("small", null, t(hint)),
        state.refusal.name === name && fault(state.refusal.words),
      );
    /** @type {(name: keyof typeof TIMER_UNITS, label: Phrase, hint: Phrase) => Child} */
    const timer = (name, label, hint) =>
      setting(
        name,
        timerField(t(label), values[name], TIMER_UNITS[name], (timer) => change({ [name]: timer })),
        hint,
      );
    /** @type {(name: "autoAssign" | "asksForRating", label: Phrase, hint: Phrase) => Child} */
    const toggle = (name, label, hint) =>
      setting(
        name,
        checkbox(t(label), values[name], (on) => change({ [name]: on })),
        hint,
      );
    /** @type {(title: Phrase, ...content: Child[]) => Child} */
    const card = (title, ...content) =>
      h("fieldset.card", { disabled: !props.mayConfigure, "aria-label": t(title) }, h("h3", null, t(title)), content);

    return [
      card(
        "Opening hours",
        setting(
          "hours",
          hoursFields(values.hours, stored.hours, (hours) => change({ hours })),
        ),
        (values.hours || values.closedMessage || stored.closedMessage) &&
          setting(
            "closedMessage",
            textField(
              t("Automatic reply while closed"),
              values.closedMessage,
              (closedMessage) => change({ closedMessage }),
              {
                limit: limits().bodyLength,
                rows: 3,
              },
            ),
            "It answers a customer's first message each time that you are closed. Leave it empty to send none.",
          ),
      ),
      card(
        "Time limits",
        timer(
          "replyWithinSeconds",
          "Reply within",
          "Only opening hours count. Customers see when to expect a reply, and staff what is overdue.",
        ),
        timer(
          "solveAfterSeconds",
          "Solve automatically after",
          "An inquiry in progress that you have answered is solved once it has been quiet this long.",
        ),
        props.desk.kind === "TEAM" &&
          timer(
            "escalateAfterSeconds",
            "Escalate from shops after",
            "A question that one of your shops leaves unanswered this long comes to this team. Closed hours count too.",
          ),
      ),
      card(
        "Assignment and ratings",
        toggle(
          "autoAssign",
          "Assign inquiries automatically",
          "Each goes to the member with the fewest unsolved inquiries who is not away.",
        ),
        toggle(
          "asksForRating",
          "Ask customers for a rating",
          "They are asked once their inquiry is solved. The report shows the results.",
        ),
      ),
    ];
  };

  /** @param {Values} stored */
  const saveBar = (stored) => {
    const isUnsaved = Object.keys(differing(draft.value.changes, stored)).length > 0;
    const status = state.saving ? t("Saving…") : isUnsaved ? t("Not saved yet.") : state.saved && t("Saved.");
    return h(
      "div.card.save",
      null,
      !state.saving &&
        isOvertaken(draft.value, stored) &&
        h(
          "p.offer",
          { role: "alert" },
          t("A colleague has changed the same settings. Save to put yours in their place, or discard yours."),
        ),
      !state.refusal.name && fault(state.refusal.words),
      h(
        "div.pair",
        null,
        h("button.primary", { "aria-disabled": state.saving }, t("Save")),
        h("p.grow", { role: "status" }, status),
        isUnsaved && button(t("Discard"), discard),
      ),
    );
  };

  return () =>
    loaded(inbox, (stored) =>
      form(
        save,
        !props.mayConfigure && h("p.hint", null, t("Only the inbox's managers can change these settings.")),
        cards(stored),
        props.mayConfigure && saveBar(stored),
      ),
    );
});
