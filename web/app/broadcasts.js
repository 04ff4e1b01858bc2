// Writing to all of an inbox's requesters, and following how far that has come.

import { asFailure } from "../client/failure.js";
import { newId } from "../client/ids.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { useLimits } from "../ui/limits.js";
import { fault, form, list, said } from "../ui/parts.js";
import { prose } from "../ui/prose.js";
import { textField } from "../ui/text-field.js";
import { explain, moment, t } from "../ui/words.js";
import { BROADCAST, BROADCASTS } from "./operations.js";
import { page } from "./route.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { BroadcastsQuery } from "./operations.js" */
/** @import { DeskProps } from "./queue.js" */

export const Broadcasts = component("dengon-broadcasts", (/** @type {DeskProps} */ props, self) => {
  const [{ client }, inboxId] = [props, props.desk.id];
  const [broadcasts, limits] = [self.own(client.watch(BROADCASTS, { inboxId })), useLimits(client, self)];
  // The id lasts until the text is changed, so that a repeat is delivered once.
  const draft = new Draft(client, `broadcast ${inboxId}`, { body: "", id: "" }, { inboxId });
  const state = self.state({ failure: "" });
  self.follow(client.keeping.shelf);
  // Progress makes no events.
  const timer = setInterval(
    () => broadcasts.state.data?.nodes.some((one) => !one.finishedAt) && broadcasts.refresh(),
    1000,
  );
  self.onEnd(() => clearInterval(timer));

  const send = async () => {
    if (!confirm(t("Send this to all of your customers?"))) return;
    draft.change({ id: draft.value.id || newId() });
    const { body, id } = draft.value;
    state.failure = "";
    try {
      await client.request(BROADCAST, { input: { inboxId, clientBroadcastId: id, content: { body } } });
      if (draft.value.id === id) draft.clear();
    } catch (thrown) {
      state.failure = explain(asFailure(thrown));
    }
    broadcasts.refresh();
  };

  /** @param {Root<BroadcastsQuery>["nodes"][number]} broadcast */
  const item = ({ body, sender, recipientCount, deliveredCount, createdAt, finishedAt }) =>
    h(
      "div.stack.broadcast",
      null,
      h(
        "div.pair.hint",
        null,
        said(sender?.name ?? t("System")),
        h("time", { datetime: createdAt }, moment(createdAt)),
      ),
      prose(body),
      h("progress", {
        max: Math.max(1, recipientCount),
        value: finishedAt ? Math.max(1, recipientCount) : deliveredCount,
        "aria-label": t("Progress"),
      }),
      h(
        "small",
        null,
        t(finishedAt ? "Delivered to {0} of {1}" : "Sending: {0} of {1}", deliveredCount, recipientCount),
      ),
    );

  return () =>
    page(
      { title: t("Broadcasts"), inbox: props.desk.name },
      h(
        "section.card",
        null,
        props.desk.viewerRole === "MANAGER"
          ? form(
              send,
              textField(t("Announcement"), draft.value.body, (body) => draft.change({ body, id: "" }), {
                limit: limits().bodyLength,
                required: true,
                rows: 4,
              }),
              fault(state.failure),
              h("p.hint", null, t("It goes to everyone who has an inquiry here and has not opted out.")),
              h("button.primary", null, t("Send to everyone")),
            )
          : h("p.hint", null, t("Only managers can do this.")),
      ),
      h("section.card", null, list(broadcasts, t("Nothing has been broadcast yet."), item)),
    );
});
