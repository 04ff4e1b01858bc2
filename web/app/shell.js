// The app's layout: navigation, a list, and whatever is open beside it.

import { component } from "../ui/component.js";
import { Contact } from "../ui/contact.js";
import { h } from "../ui/dom.js";
import { badge, icon, loaded, notice } from "../ui/parts.js";
import { Thread } from "../ui/thread.js";
import { isStaff } from "../ui/timeline.js";
import { t } from "../ui/words.js";
import { Broadcasts } from "./broadcasts.js";
import { Intake } from "./intake.js";
import { Chats, Notifications, Search } from "./lists.js";
import { Overview } from "./overview.js";
import { Queue } from "./queue.js";
import { Requester } from "./requester.js";
import { back, link, redirect, route } from "./route.js";
import { Settings } from "./settings.js";
import { OpenDirect, Start } from "./start.js";

/** @import { StaffedInbox } from "./queue.js" */
/** @import { Client, Details } from "../client/types.js" */

const VIEWER = `{ viewer { unreadMessageCount unreadNotificationCount
  inboxes(first: 100) { nodes { id name viewerRole counts { waiting recognised solved unread } } } } }`;

/** @param {Details} details */
const requesterLink = (details) =>
  isStaff(details) &&
  h(
    "a.button",
    { href: link({ requester: details.inquiry?.requester.id, at: details.inquiry?.inbox.id }) },
    t("Customer"),
  );

/**
 * What the address asks for, if anything.
 * @param {Client} client
 * @param {StaffedInbox} [staffed]
 */
function opened(client, staffed) {
  const { conversation: id, sequence, user, inbox, requester, at, page } = route();
  if (id)
    return Thread({
      key: `${id} ${sequence}`,
      client,
      id,
      sequence: Number(sequence),
      back: back(),
      links: requesterLink,
    });
  if (user) return OpenDirect({ key: user, client, userId: user });
  if (inbox)
    return Contact({
      key: inbox,
      client,
      inboxId: inbox,
      back: back(),
      onOpen: (conversation) => redirect({ view: "chats", conversation }),
    });
  if (requester) return Requester({ key: `${requester} ${at}`, client, requesterId: requester, inboxId: at });
  if (page === "new") return Start({ client });
  const make = { overview: Overview, broadcasts: Broadcasts, intake: Intake }[page ?? ""];
  return staffed && make?.({ key: staffed.id, client, inboxId: staffed.id, manager: staffed.viewerRole === "MANAGER" });
}

export const Shell = component("dengon-shell", (/** @type {{ client: Client }} */ { client }, self) => {
  const viewer = self.own(client.watch(VIEWER));
  const { signal } = self;
  const onNavigate = () => {
    self.draw();
    // On a phone the link that was followed is no longer shown, and focus would be lost with it.
    if (!document.activeElement?.checkVisibility())
      self.element.querySelector(/** @type {"main"} */ (".has-page > main, :not(.has-page) > .side"))?.focus();
  };
  addEventListener("hashchange", onNavigate, { signal });
  navigator.serviceWorker?.addEventListener(
    "message",
    ({ data, ports }) => {
      if (data.userId === client.state.userId) location.assign(link({ conversation: data.conversationId }));
      ports[0]?.postMessage(data.userId === client.state.userId);
    },
    { signal },
  );
  self.onEnd(() => {
    document.title = "dengon";
  });

  return () =>
    loaded(viewer, ({ unreadMessageCount, unreadNotificationCount, inboxes }) => {
      /** @type {StaffedInbox[]} */
      const staffedInboxes = inboxes.nodes;
      const staffed = staffedInboxes.find(({ id }) => id === route().desk) ?? staffedInboxes[0];
      const lists = {
        chats: () => Chats({ client }),
        search: () => Search({ client, inboxes: staffedInboxes }),
        notifications: () => Notifications({ client }),
        settings: () => Settings({ client }),
        ...(staffed && { desk: () => Queue({ client, inbox: staffed, inboxes: staffedInboxes }) }),
      };
      const view = /** @type {keyof typeof lists} */ (
        [route().view, "desk", "chats"].find((name) => name && Object.hasOwn(lists, name))
      );
      /** @type {(name: string, symbol: import("../ui/parts.js").Icon, label: string, count?: number) => import("../ui/dom.js").Child} */
      const tab = (name, symbol, label, count = 0) =>
        h(
          "a",
          { href: link({ view: name }), "aria-current": view === name ? "page" : null },
          icon(symbol),
          h("span", null, label),
          badge(count),
        );
      const main = opened(client, staffed);
      document.title = unreadNotificationCount > 0 ? `(${unreadNotificationCount}) dengon` : "dengon";
      return h(
        "div.layout",
        { class: main && "has-page" },
        h(
          "nav",
          null,
          staffed &&
            tab(
              "desk",
              "inbox",
              t("Inbox"),
              staffedInboxes.reduce((sum, { counts }) => sum + (counts?.unread ?? 0), 0),
            ),
          tab("chats", "chat", t("Chats"), unreadMessageCount),
          tab("search", "search", t("Search")),
          tab("notifications", "bell", t("Activity"), unreadNotificationCount),
          tab("settings", "settings", t("Settings")),
        ),
        h("section.side", { tabindex: -1, "aria-label": t("List") }, lists[view]?.()),
        h(
          "main",
          { tabindex: -1 },
          main ??
            (view === "desk" && staffed
              ? Overview({ key: staffed.id, client, inboxId: staffed.id })
              : notice(t("Choose a conversation."))),
        ),
      );
    });
});
