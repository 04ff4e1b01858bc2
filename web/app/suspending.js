// A user's suspension, which moderators set and lift.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { button, form, said, select } from "../ui/parts.js";
import { useStanding } from "../ui/standing.js";
import { textField } from "../ui/text-field.js";
import { moment, t } from "../ui/words.js";
import { SET_SUSPENSION } from "./operations.js";

/** @import { Session } from "../ui/session.js" */
/** @import { SetSuspensionInput, SuspectFragment } from "./operations.js" */
/** @typedef {{ client: Session, conversationId: string, user: SuspectFragment }} Props */

const REASON_LENGTH = 1000;
const DAY_MS = 24 * 3600 * 1000;

/** It does not use the outbox: one that had waited there could undo what a colleague has decided since. */
export const Suspending = component("dengon-suspending", (/** @type {Props} */ props, self) => {
  const { client, conversationId } = props;
  const standing = useStanding(client, self);
  const draft = new Draft(
    client,
    `${conversationId} suspension`,
    { open: false, days: "7", reason: "" },
    { conversationId },
  );
  self.follow(client.keeping.shelf);

  /** @param {Omit<SetSuspensionInput, "userId">} input */
  const change = async (input) => {
    const request = client.request(SET_SUSPENSION, { input: { userId: props.user.id, ...input } });
    if (await self.attempt(request)) draft.clear();
    client.tell({ reason: "UPDATED", conversationId });
  };
  const suspend = () => {
    const { days, reason } = draft.value;
    const until = days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : undefined;
    change({ suspended: true, until, reason: reason.trim() || undefined });
  };
  const lift = () => confirm(t("Lift the suspension of {0}?", props.user.name)) && change({ suspended: false });
  const begin = () => {
    draft.change({ open: true });
    self.draw();
    self.element.querySelector("select")?.focus();
  };

  const asking = () =>
    form(
      suspend,
      select(
        t("Duration"),
        draft.value.days,
        [
          ["1", t("1 day")],
          ["7", t("{0} days", 7)],
          ["30", t("{0} days", 30)],
          ["", t("Until it is lifted")],
        ],
        (days) => draft.change({ days }),
      ),
      textField(t("Reason, which they will see"), draft.value.reason, (reason) => draft.change({ reason }), {
        limit: REASON_LENGTH,
      }),
      h(
        "div.buttons",
        null,
        h("button.primary", null, t("Suspend {0}", props.user.name)),
        button(t("Cancel"), () => draft.clear()),
      ),
    );

  return () => {
    const { id, name, suspension } = props.user;
    const { moderationInbox, suspension: own } = standing();
    const mayChange = Boolean(moderationInbox?.viewerRole) && !own && id !== client.state.userId;
    if (!suspension) return mayChange && (draft.value.open ? asking() : button(t("Suspend…"), begin));
    const { until, reason, actor } = suspension;
    return h(
      "div.offer",
      { role: "status" },
      h(
        "div",
        null,
        h("strong", null, until ? t("{0} is suspended until {1}.", name, moment(until)) : t("{0} is suspended.", name)),
        reason && said(t("Reason: {0}", reason), "p.text"),
        id !== client.state.userId &&
          h("p", null, actor ? t("Set by {0}", actor.name) : t("The platform has set this, and only it can lift it.")),
      ),
      mayChange && actor && button(t("Lift"), lift),
    );
  };
});
