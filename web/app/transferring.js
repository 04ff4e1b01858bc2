// Handing an inquiry to another team.

import { act } from "../ui/actions.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Drafts, lines } from "../ui/drafts.js";
import { button, list, said } from "../ui/parts.js";
import { t } from "../ui/words.js";
import { OTHER_TEAMS, TRANSFER_INQUIRY } from "./operations.js";

/** @import { PanelProps } from "./triage.js" */

export const Transferring = component("dengon-transferring", (/** @type {PanelProps} */ props, self) => {
  const teams = self.live(props.client, OTHER_TEAMS, { pick: ({ inbox }) => inbox?.otherTeams, when: () => false });

  /** @param {{ id: string, name: string }} team */
  const transfer = (team) => {
    const { message, note, teamNote, edit } = new Drafts(props.client, props.details.id);
    const isWriting = [message, note, teamNote, edit].some((draft) => !draft.isBlank);
    const question = t("Transfer this to {0}? Only their members will be able to open it.", team.name);
    if (!confirm(lines(question, isWriting ? t("What you have typed here and not sent may be lost.") : ""))) return;
    const input = { conversationId: props.details.id, inboxId: team.id };
    act(props, TRANSFER_INQUIRY, input, t("Transfer this to {0}", team.name));
    props.onDone();
  };

  // The group takes the focus, since the teams have yet to arrive when the panel opens.
  return () =>
    h(
      "div.teams",
      { role: "group", tabindex: -1, "aria-label": t("Teams") },
      list(teams({ id: props.inquiry.inbox.id }), t("There is no other team."), (team) =>
        button(said(team.name), () => transfer(team)),
      ),
    );
});
