// Reporting a message or a person to the moderators, and blocking them with it.

import { asFailure } from "../client/failure.js";
import { newId } from "../client/ids.js";
import { useBlocked } from "./blocking.js";
import { component } from "./component.js";
import { h } from "./dom.js";
import { Draft } from "./drafts.js";
import { useLimits } from "./limits.js";
import { useOneMessage } from "./one-message.js";
import { REPORT_ABUSE, SET_BLOCKED } from "./operations.js";
import { button, checkbox, fault, form, said, select } from "./parts.js";
import { summary } from "./prose.js";
import { textField } from "./text-field.js";
import { explain, t, term } from "./words.js";

/** @import { Failure } from "../client/types.js" */
/** @import { Self } from "./component.js" */
/** @import { Target } from "./drafts.js" */
/** @import { AbuseCategory } from "./operations.js" */
/** @import { Details, Message, Session } from "./session.js" */

/**
 * @typedef {object} Report
 * @property {Target | null} message Without one, it is about the person.
 * @property {{ id: string, name: string } | null} person Null for a message that is in no person's name.
 * @property {AbuseCategory | ""} category
 * @property {string} comment
 * @property {boolean} block
 * @property {string} id It lasts until the category or the comment is changed, so that a repeat is stored once.
 */

/** @type {Report} */
const BLANK = { message: null, person: null, category: "", comment: "", block: false, id: "" };
/** @type {AbuseCategory[]} */
const CATEGORIES = ["SPAM", "SCAM", "HARASSMENT", "INAPPROPRIATE", "OTHER"];

/** Asks first, if it has a comment. Returns whether none is left. */
function endReport(/** @type {Draft<Report>} */ draft) {
  if (draft.value.comment && !confirm(t("Discard the report that you have begun?"))) return false;
  draft.clear();
  return true;
}

/** @param {Failure} failure */
function trouble(failure) {
  if (failure.reason === "TOO_MANY") return t("You have too many open reports. Wait until some have been dealt with.");
  return failure.code === "NOT_FOUND" ? t("It is no longer there, so it cannot be reported.") : explain(failure);
}

/** @typedef {{ client: Session, details: Details, draft: Draft<Report>, onEnd: (sent: boolean) => void }} Props */

/**
 * It does not use the outbox, where a message that the report is about to stop may be holding things up. It is locked
 * while it sends, which the client's deadline for a request bounds.
 */
const Reporting = component("dengon-reporting", (/** @type {Props} */ props, self) => {
  const { client, draft } = props;
  const conversationId = props.details.id;
  const state = self.state({ sending: false, failure: "" });
  const [limits, isBlocked] = [useLimits(client, self), useBlocked(client, self)];
  const oneMessage = useOneMessage(client, self);
  self.follow(client.keeping.shelf);

  const send = async () => {
    const { message, person, category, comment, block } = draft.value;
    if (state.sending || !category) return;
    const clientReportId = draft.value.id || newId();
    draft.change({ id: clientReportId });
    Object.assign(state, { sending: true, failure: "" });
    // A choice in the menu, or another tab, can still discard it.
    const isWanted = () => draft.value.id === clientReportId;
    try {
      // First, so that it holds even if the report is refused.
      if (block && person) {
        await client.request(SET_BLOCKED, { input: { userId: person.id, blocked: true } });
        client.tell({ reason: "UPDATED", conversationId });
      }
      const about = message ? { messageId: message.id } : { userId: person?.id };
      if (isWanted()) await client.request(REPORT_ABUSE, { input: { clientReportId, category, comment, ...about } });
      if (isWanted()) {
        draft.clear();
        props.onEnd(true);
      }
    } catch (thrown) {
      state.failure = trouble(asFailure(thrown));
    }
    state.sending = false;
  };
  const cancel = () => endReport(draft) && props.onEnd(false);

  /** @param {Target} message */
  const quote = ({ sequence }) => {
    const message = oneMessage(conversationId, sequence);
    if (message === null) return h("p.quote", null, t("It is no longer there, so it cannot be reported."));
    return h(
      "p.quote",
      null,
      said(message?.actingAs.name ?? "…", "strong.clip"),
      said(message ? summary(message) : "…", "span.clip"),
    );
  };

  return () => {
    const { message, person, category, comment, block } = draft.value;
    const title = message ? t("Report this message") : t("Report {0}", person?.name ?? "");
    /** @type {[Report["category"], string, boolean?][]} */
    const categories = CATEGORIES.map((one) => [one, term(one)]);
    return h(
      "section",
      { "aria-label": title },
      form(
        send,
        h("h3", null, title),
        message && quote(message),
        h(
          "fieldset.stack",
          { disabled: state.sending },
          select(
            t("What is wrong?"),
            category,
            [["", t("Choose one"), true], ...categories],
            (category) => draft.change({ category, id: "" }),
            { required: true },
          ),
          textField(t("What happened?"), comment, (comment) => draft.change({ comment, id: "" }), {
            limit: limits().bodyLength,
            required: true,
            rows: 2,
          }),
          // A person's own block has no effect on an inquiry.
          person &&
            !props.details.inquiry &&
            !isBlocked(person.id) &&
            checkbox(t("Also block {0}", person.name), block, (block) => draft.change({ block })),
        ),
        h(
          "small",
          null,
          t(
            message
              ? "The moderators will see this message and up to ten before it. Its sender is not told."
              : "The moderators will see your comment, but none of your messages. This person is not told.",
          ),
        ),
        fault(state.failure),
        h(
          "div.buttons",
          null,
          h("button.primary", { "aria-disabled": state.sending }, t(state.sending ? "Sending…" : "Send report")),
          button(t("Cancel"), cancel, { disabled: state.sending }),
        ),
      ),
    );
  };
});

/**
 * A conversation's report, from its start to the thanks.
 * @param {{ client: Session, details: Details }} props Kept current, as a component's are.
 * @param {Self} self Of the conversation.
 */
export function useReport(props, self) {
  const [{ client }, conversationId] = [props, props.details.id];
  const draft = new Draft(client, `${conversationId} report`, BLANK, { conversationId });
  const target = () => {
    const { message, person } = draft.value;
    return draft.isBlank ? "" : JSON.stringify([message?.id, person?.id]);
  };
  const state = self.state({ sent: false });
  // Not on every change of the shelf, which would draw the whole history again at each key.
  self.followPart(client.keeping.shelf, target);

  /** @param {Partial<Report>} about */
  const start = (about) => {
    if (!endReport(draft)) return;
    draft.change(about);
    state.sent = false;
    self.draw();
    self.element.querySelector(/** @type {"select"} */ ("dengon-reporting select"))?.focus();
  };
  /** @param {boolean} sent */
  const onEnd = (sent) => {
    state.sent = sent;
    self.element.querySelector(/** @type {"div"} */ (".log"))?.focus({ preventScroll: true });
  };

  return {
    ofMessage: (/** @type {Message} */ { id, sequence, actingAs: { type, subjectId, name } }) =>
      start({ message: { id, sequence }, person: type === "USER" && subjectId ? { id: subjectId, name } : null }),
    ofPerson: (/** @type {{ id: string, name: string }} */ { id, name }) => start({ person: { id, name } }),
    end: () => endReport(draft),
    thanks: () =>
      state.sent &&
      h(
        "p.offer.reported",
        { role: "alert" },
        h("span", null, t("Thank you. The moderators have your report.")),
        button(t("Close"), () => onEnd(false)),
      ),
    /** Nothing, while none is being written. */
    form: () => !draft.isBlank && Reporting({ key: target(), client, details: props.details, draft, onEnd }),
  };
}
