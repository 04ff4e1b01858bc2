// What staff sort an open inquiry by, and the ways to change that: its labels, its snooze and its team.

import { intended } from "../ui/actions.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { isComposing } from "../ui/input.js";
import { button, icon, iconButton, said } from "../ui/parts.js";
import { t } from "../ui/words.js";
import { Labelling, labelsOf, setLabel } from "./labelling.js";
import { labelTag } from "./labels.js";
import { SNOOZE } from "./operations.js";
import { Snoozing, snooze } from "./snoozing.js";
import { Due, snoozedTag } from "./times.js";
import { Transferring } from "./transferring.js";

/** @import { Details, Session } from "../ui/session.js" */
/** @typedef {NonNullable<Details["inquiry"]>} Inquiry */
/** @typedef {{ client: Session, details: Details }} Where */
/** @typedef {Where & { inquiry: Inquiry, draft: Draft<typeof CLOSED>, onDone: () => void }} PanelProps */

/** Which panel is open, and what has been put into it. */
const CLOSED = { panel: "", typed: "", teamOnly: false };

/** @param {Inquiry} inquiry */
const maySnooze = ({ status, escalated, inbox }) =>
  status !== "SOLVED" && (!escalated || Boolean(inbox.supervisor?.viewerRole));

/** @param {Inquiry} inquiry */
const panelsFor = (inquiry) => [
  { name: "labels", title: t("Labels"), View: Labelling },
  ...(maySnooze(inquiry) ? [{ name: "snooze", title: t("Snooze"), View: Snoozing }] : []),
  ...(inquiry.inbox.kind === "TEAM" && !inquiry.abuseReport
    ? [{ name: "transfer", title: t("Transfer"), View: Transferring }]
    : []),
];

/** @param {NonNullable<Inquiry["rating"]>} rating */
const ratingView = ({ score, comment }) => [
  h("span.tag.warm", null, icon("star"), t("Rated {0} out of 5", score)),
  comment && h("div.comment", { tabindex: 0 }, said(comment, "q.text")),
];

export const Triage = component("dengon-triage", (/** @type {Where} */ props, self) => {
  const { client } = props;
  const conversationId = props.details.id;
  const draft = new Draft(client, `${conversationId} triage`, CLOSED, { conversationId });
  self.follow(client.keeping.shelf);
  self.follow(client.keeping.outbox);

  /** @param {string} selector */
  const focus = (selector) => {
    self.draw();
    /** @type {HTMLElement | null} */ (self.element.querySelector(selector))?.focus();
  };
  /** @param {string} panel */
  const open = (panel) => {
    draft.change({ ...CLOSED, panel });
    focus(".panel :is(button, input, [tabindex])");
  };
  const close = () => {
    const { panel } = draft.value;
    draft.clear();
    focus(`[data-shortcut=${panel}]`);
  };
  self.element.onkeydown = (event) => {
    if (event.key === "Escape" && !isComposing(event) && !draft.isBlank) close();
  };
  const wake = () => {
    snooze(props, null);
    focus("[data-shortcut=snooze]");
  };

  /** @param {import("./labels.js").Label} label */
  const removal = (label) =>
    iconButton("close", t("Remove the label “{0}”", label.name), () => {
      setLabel(props, label, false);
      focus(".panel input");
    });

  return () => {
    const { details } = props;
    const { inquiry } = details;
    if (!inquiry) return null;
    const mayWork = details.sendRefusal !== "SUSPENDED";
    const panels = mayWork ? panelsFor(inquiry) : [];
    const shown = panels.find(({ name }) => name === draft.value.panel);
    const { until } = intended(props, SNOOZE) ?? { until: inquiry.snoozedUntil };
    return [
      h(
        "div.toolbar",
        null,
        panels.map(({ name, title }) =>
          button(title, () => (name === shown?.name ? close() : open(name)), {
            key: name,
            "aria-expanded": name === shown?.name,
            "data-shortcut": name,
          }),
        ),
        until && [
          snoozedTag(until),
          mayWork && maySnooze(inquiry) && button(t("Wake"), wake, { "data-shortcut": "wake" }),
        ],
        inquiry.replyDueAt && Due({ at: inquiry.replyDueAt }),
        labelsOf(props).map((label) => labelTag(label, shown?.name === "labels" && removal(label))),
        inquiry.rating && ratingView(inquiry.rating),
      ),
      shown &&
        h(
          `section.panel.${shown.name}`,
          { "aria-label": shown.title },
          shown.View({ client, details, inquiry, draft, onDone: close }),
        ),
    ];
  };
});
