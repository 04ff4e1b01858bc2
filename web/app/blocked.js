// The customers whom an inbox has blocked.

import { setInboxBlock } from "../ui/blocking.js";
import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { avatar, button, list, said } from "../ui/parts.js";
import { t } from "../ui/words.js";
import { BLOCKED_CUSTOMERS } from "./operations.js";
import { watching } from "./queue.js";
import { link, page } from "./route.js";

/** @import { DeskProps } from "./queue.js" */

export const Blocked = component("dengon-blocked", (/** @type {DeskProps} */ props, self) => {
  const { client, desk } = props;
  const blocked = self.own(
    client.watch(BLOCKED_CUSTOMERS, { id: desk.id }, { pick: ({ inbox }) => inbox?.blockedUsers, ...watching(desk) }),
  );

  /** @param {{ id: string, name: string, avatarUrl: string | null }} user */
  const row = (user) => {
    const unblock = () => self.attempt(setInboxBlock(client, desk.id, user, false)).then(blocked.refresh);
    return h(
      "div.pair",
      null,
      h("a.row.grow", { href: link({ requester: user.id, at: desk.id }) }, avatar(user), said(user.name, "span.clip")),
      props.desk.viewerRole === "MANAGER" &&
        button(t("Unblock"), unblock, { "aria-label": t("Unblock {0}", user.name) }),
    );
  };

  return () =>
    page(
      { title: t("Blocked customers"), inbox: props.desk.name },
      h(
        "section.card",
        null,
        h("p.hint", null, t("A manager blocks a customer under Options in one of their inquiries.")),
        list(blocked, t("This inbox has blocked nobody."), row),
      ),
    );
});
