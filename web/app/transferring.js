// Handing an inquiry to another team.

import { asFailure } from "../client/failure.js";
import { act } from "../ui/actions.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { LABEL_LENGTH } from "../ui/limits.js";
import { button, fault, form, said } from "../ui/parts.js";
import { textField } from "../ui/text-field.js";
import { explain, t } from "../ui/words.js";
import { ONE_INBOX, TEAMS, TRANSFER_INQUIRY } from "./operations.js";
import { suggestions } from "./suggestions.js";

/** @import { PanelProps } from "./triage.js" */
/** @typedef {{ id: string, kind: string, name: string }} Inbox */

const REMEMBERED = 8;

export const Transferring = component("dengon-transferring", (/** @type {PanelProps} */ props, self) => {
  const { client, draft } = props;
  const state = self.state({ fault: "", asking: false });
  const known = self.own(
    client.watch(
      TEAMS,
      {},
      {
        pick: ({ viewer, moderationInbox }) => [viewer.inboxes.nodes, moderationInbox ?? []].flat(),
        when: () => false,
      },
    ),
  );
  // Only the backend can list every team, so one that has been named by its id is offered from then on.
  const earlier = new Draft(client, "transfer targets", { teams: /** @type {Inbox[]} */ ([]) });

  /** @param {Inbox} team */
  const transfer = (team) => {
    if (!confirm(t("Transfer this to {0}? Only their members will be able to open it.", team.name))) return;
    const input = { conversationId: props.details.id, inboxId: team.id };
    act(props, TRANSFER_INQUIRY, input, t("Transfer this to {0}", team.name));
    earlier.change({ teams: [team, ...earlier.value.teams.filter(({ id }) => id !== team.id)].slice(0, REMEMBERED) });
    props.onDone();
  };

  /** @param {string} id */
  const lookUp = async (id) => {
    if (state.asking) return;
    Object.assign(state, { fault: "", asking: true });
    try {
      const { inbox } = await client.request(ONE_INBOX, { id });
      if (inbox?.kind !== "TEAM") state.fault = t("No team has this ID.");
      else if (inbox.id === props.inquiry.inbox.id) state.fault = t("It is with that team already.");
      else if (!self.signal.aborted) transfer(inbox);
    } catch (thrown) {
      const failure = asFailure(thrown);
      state.fault = failure.code === "NOT_FOUND" ? t("No team has this ID.") : explain(failure);
    }
    state.asking = false;
  };
  /** @param {string} typed */
  const onInput = (typed) => {
    draft.change({ typed });
    state.fault = "";
  };

  return () => {
    const inboxes = new Map([...earlier.value.teams, ...(known.state.data ?? [])].map((one) => [one.id, one]));
    const teams = [...inboxes.values()].filter(({ id, kind }) => kind === "TEAM" && id !== props.inquiry.inbox.id);
    const offered = teams.map((team) => button(said(team.name), () => lookUp(team.id), { key: team.id }));
    return form(
      () => lookUp(draft.value.typed.trim()),
      h(
        "div.inline",
        null,
        textField(t("The other team's ID"), draft.value.typed, onInput, { limit: LABEL_LENGTH, required: true }),
        h("button", { "aria-disabled": state.asking }, t("Transfer…")),
      ),
      fault(state.fault),
      suggestions(offered),
      h("small", null, t("A team finds its ID under Inbox settings.")),
    );
  };
});
