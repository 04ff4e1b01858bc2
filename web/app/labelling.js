// Adding an inquiry's labels, and taking them off.

import { act, unconfirmed } from "../ui/actions.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { button, checkbox, form, said } from "../ui/parts.js";
import { textField } from "../ui/text-field.js";
import { fold, t } from "../ui/words.js";
import { isSameLabel } from "./labels.js";
import { LABELS, SET_LABEL } from "./operations.js";
import { suggestions } from "./suggestions.js";

/** @import { Label } from "./labels.js" */
/** @import { PanelProps, Where } from "./triage.js" */

const NAME_LENGTH = 50;
const SUGGESTED = 12;

/**
 * With the changes that are still on their way.
 * @param {Where} where
 */
export function labelsOf(where) {
  let labels = where.details.inquiry?.labels ?? [];
  for (const { input, refusal } of unconfirmed(where, SET_LABEL)) {
    if (refusal) continue;
    const label = { name: input.name, teamOnly: Boolean(input.teamOnly) };
    const others = labels.filter((one) => !isSameLabel(one, label));
    if (!input.applied) labels = others;
    else if (others.length === labels.length) labels = [...labels, label];
  }
  return labels;
}

/** @type {(where: Where, label: Label, applied: boolean) => void} */
export function setLabel(where, { name, teamOnly }, applied) {
  const words = t(applied ? "Add the label “{0}”" : "Remove the label “{0}”", name);
  act(where, SET_LABEL, { conversationId: where.details.id, name, teamOnly, applied }, words);
}

export const Labelling = component("dengon-labelling", (/** @type {PanelProps} */ props, self) => {
  const { client, draft } = props;
  const known = self.live(client, LABELS, { when: () => false });

  /** @param {string} name */
  const add = (name) => {
    setLabel(props, { name, teamOnly: draft.value.teamOnly }, true);
    draft.change({ typed: "" });
    self.element.querySelector("input")?.focus();
  };

  /** The team's own names are offered only for its own labels, so that a slip does not show one to the shop. */
  const suggested = () => {
    const [{ typed, teamOnly }, applied] = [draft.value, labelsOf(props)];
    const inbox = known({ id: props.inquiry.inbox.id }).state.data;
    return ((teamOnly ? inbox?.supervisor?.labels : inbox?.labels) ?? [])
      .filter((name) => fold(name).includes(fold(typed.trim())))
      .filter((name) => !applied.some((one) => isSameLabel(one, { name, teamOnly })))
      .slice(0, SUGGESTED);
  };

  return () => {
    const [{ typed, teamOnly }, { inbox }] = [draft.value, props.inquiry];
    const offered = suggested().map((name) => button(said(name), () => add(name), { key: name }));
    return form(
      () => add(draft.value.typed.trim()),
      h(
        "div.inline",
        null,
        textField(t("New label"), typed, (typed) => draft.change({ typed }), { limit: NAME_LENGTH, required: true }),
        h("button", null, t("Add")),
      ),
      suggestions(offered),
      (teamOnly || inbox.supervisor?.viewerRole) &&
        checkbox(t("Hide it from {0}", inbox.name), teamOnly, (teamOnly) => draft.change({ teamOnly })),
    );
  };
});
