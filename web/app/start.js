// Starting a conversation.

import { asFailure } from "../client/failure.js";
import { newId } from "../client/ids.js";
import { acquaintances } from "../ui/acquaintances.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { LABEL_LENGTH, useLimits } from "../ui/limits.js";
import { ACQUAINTANCES } from "../ui/operations.js";
import { avatar, button, checkbox, form, loaded, loading, notice, said } from "../ui/parts.js";
import { textField } from "../ui/text-field.js";
import { explain, t } from "../ui/words.js";
import { CREATE_GROUP, OPEN_DIRECT } from "./operations.js";
import { link, page, redirect } from "./route.js";

/** @import { Session } from "../ui/session.js" */
/** @typedef {{ id: string, name: string, avatarUrl: string | null }} Person */

export const Start = component("dengon-start", (/** @type {{ client: Session }} */ { client }, self) => {
  const known = self.own(client.watch(ACQUAINTANCES, {}));
  const [state, limits] = [self.state({ refusal: "" }), useLimits(client, self)];
  // The key lasts until something is changed, so that a repeat makes no second group.
  const draft = new Draft(client, "new group", { chosen: /** @type {string[]} */ ([]), title: "", key: "" });
  self.follow(client.keeping.shelf);
  /** @param {Partial<typeof draft.value>} fields */
  const change = (fields) => {
    draft.change({ ...fields, key: "" });
    state.refusal = "";
  };

  /** @param {Person[]} chosen */
  const createGroup = async (chosen) => {
    const { title, key } = draft.value;
    const input = { title: title.trim(), memberIds: chosen.map(({ id }) => id), key: key || newId() };
    draft.change({ key: input.key });
    try {
      const { createGroup } = await client.request(CREATE_GROUP, { input });
      draft.clear();
      if (!self.signal.aborted) redirect({ conversation: createGroup.conversation.id });
    } catch (thrown) {
      const failure = asFailure(thrown);
      const about = chosen.find(({ id }) => id === failure.id);
      state.refusal = about ? t("{0} cannot be added. {1}", about.name, explain(failure)) : explain(failure);
    }
  };

  /** @param {Person[]} people */
  const picker = (people) => {
    const { chosen: ids, title } = draft.value;
    const chosen = people.filter(({ id }) => ids.includes(id));
    const isGroup = chosen.length > 1;
    const openDirect = () => {
      draft.clear();
      redirect({ user: chosen[0]?.id });
    };
    return form(
      () => (isGroup ? createGroup(chosen) : openDirect()),
      people.map((person) =>
        h(
          "div",
          { key: person.id },
          checkbox([avatar(person), said(person.name)], ids.includes(person.id), (on) =>
            change({ chosen: on ? [...ids, person.id] : ids.filter((id) => id !== person.id) }),
          ),
        ),
      ),
      isGroup && [
        textField(t("Group name"), title, (title) => change({ title }), { limit: LABEL_LENGTH, required: true }),
        Number.isFinite(limits().groupMembers) &&
          h("small", null, t("A group holds up to {0} people.", limits().groupMembers)),
      ],
      state.refusal && h("p.error", { role: "alert" }, state.refusal),
      h("button.primary", { disabled: chosen.length === 0 }, t(isGroup ? "Create group" : "Start chat")),
    );
  };

  return () =>
    page(
      { title: t("New conversation") },
      loaded(known, (conversations) => {
        const { people, inboxes } = acquaintances(conversations, client.state.userId);
        return [
          h(
            "section.card",
            null,
            h("h3", null, t("People from your conversations")),
            people.length > 0
              ? picker(people)
              : h("p.hint", null, t("People appear here once you share a conversation.")),
          ),
          inboxes.length > 0 &&
            h(
              "section.card",
              null,
              h("h3", null, t("New inquiry")),
              inboxes.map((inbox) =>
                h("a.row", { key: inbox.id, href: link({ inbox: inbox.id }) }, avatar(inbox), said(inbox.name)),
              ),
            ),
          known.state.hasMore && button(t("Show more"), () => known.loadMore()),
        ];
      }),
    );
});

export const OpenDirect = component(
  "dengon-open-direct",
  (/** @type {{ client: Session, userId: string }} */ { client, userId }, self) => {
    const state = self.state({ failure: "" });
    const open = () =>
      client.request(OPEN_DIRECT, { input: { userId } }).then(
        ({ openDirect }) =>
          self.signal.aborted || redirect({ view: "chats", conversation: openDirect.conversation.id }),
        (failure) => {
          state.failure = explain(failure);
        },
      );
    open();
    return () =>
      page(
        { title: t("New conversation") },
        state.failure ? notice(state.failure, button(t("Try again"), open)) : loading(),
      );
  },
);
