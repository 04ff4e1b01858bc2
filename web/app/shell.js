// The app's layout: navigation, a list, and whatever is open beside it.

import { component } from "../ui/component.js";
import { Contact, formLane } from "../ui/contact.js";
import { h } from "../ui/dom.js";
import { hasScreenKeyboard } from "../ui/input.js";
import { badge, icon, loaded, loading, notice } from "../ui/parts.js";
import { isStaff } from "../ui/session.js";
import { APPEAL_KEY, useStanding } from "../ui/standing.js";
import { suspensionNotice } from "../ui/suspension.js";
import { Thread } from "../ui/thread.js";
import { Unsent } from "../ui/unsent.js";
import { t } from "../ui/words.js";
import { Appeal } from "./appeal.js";
import { Blocked } from "./blocked.js";
import { Broadcasts } from "./broadcasts.js";
import { InboxSettings } from "./inbox-settings.js";
import { Intake } from "./intake.js";
import { useKeyboard } from "./keyboard.js";
import { Chats, Notifications } from "./lists.js";
import { Moderation } from "./moderation.js";
import { DESK, OVERALL } from "./operations.js";
import { Overview } from "./overview.js";
import { tendPush } from "./push.js";
import { Queue } from "./queue.js";
import { Requester } from "./requester.js";
import { back, link, redirect, route } from "./route.js";
import { Search } from "./search.js";
import { Settings } from "./settings.js";
import { Shops } from "./shops.js";
import { OpenDirect, Start } from "./start.js";
import { Triage } from "./triage.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Icon } from "../ui/parts.js" */
/** @import { Details, Session } from "../ui/session.js" */
/** @import { Failed } from "../ui/unsent.js" */
/** @import { DeskFragment, OverallQuery } from "./operations.js" */

/** @param {Details} details */
const requesterLink = (details) =>
  isStaff(details) &&
  h(
    "a.button",
    { href: link({ requester: details.inquiry?.requester.id, at: details.inquiry?.inbox.id }) },
    t("Customer"),
  );

/** @param {Failed} failed */
function opener({ conversationId, task }) {
  // Only a widget has a form for another key.
  if (task.kind === "inquiry" && task.key && task.key !== APPEAL_KEY) return null;
  const form = task.kind === "inquiry" && (task.key === APPEAL_KEY ? { page: "appeal" } : { inbox: task.inboxId });
  return h("a.button", { href: link(form || { conversation: conversationId }) }, t("Open"));
}

/** The inquiry that someone has just opened while typing. */
let typingIn = "";
/** How often the address that was already open has been asked for. Its message may have been scrolled away from. */
let returns = 0;

/**
 * What the address asks for, if anything.
 * @param {Session} client
 * @param {DeskFragment} [desk]
 * @param {string} [moderationId]
 */
function opened(client, desk, moderationId) {
  const { conversation: id, sequence, user, inbox, requester, at, page } = route();
  const focus = !hasScreenKeyboard() || id === typingIn;
  if (id) {
    const place = /^\d{1,9}$/.test(sequence ?? "") ? Number(sequence) : undefined;
    const key = place ? `${id} ${place} ${returns}` : id;
    const panel = (/** @type {Details} */ details) =>
      isStaff(details) && [Triage({ client, details }), Moderation({ client, details })];
    return Thread({ key, client, id, sequence: place, focus, back: back(), links: requesterLink, panel });
  }
  if (user) return OpenDirect({ key: user, client, userId: user });
  /** @type {(conversation: string, focused: boolean) => void} */
  const onOpen = (conversation, focused) => {
    typingIn = focused ? conversation : "";
    redirect({ view: "chats", conversation });
  };
  if (inbox) return Contact({ key: inbox, client, inboxId: inbox, focus, back: back(), onOpen });
  if (page === "appeal" && moderationId)
    return Appeal({ key: moderationId, client, inboxId: moderationId, focus, back: back(), onOpen });
  if (requester)
    return Requester({
      key: `${requester} ${at}`,
      client,
      requesterId: requester,
      inboxId: at,
      polled: !desk?.viewerRole || desk.id !== at,
    });
  if (page === "new") return Start({ client });
  const pages = new Map(
    Object.entries({
      overview: Overview,
      shops: Shops,
      broadcasts: Broadcasts,
      intake: Intake,
      blocked: Blocked,
      settings: InboxSettings,
    }),
  );
  return desk && pages.get(page ?? "")?.({ key: desk.id, client, desk });
}

export const Shell = component("dengon-shell", (/** @type {{ client: Session }} */ { client }, self) => {
  const overall = self.own(client.watch(OVERALL, {}));
  const [supervised, rememberPlace] = [self.live(client, DESK, { polled: true }), useKeyboard(self)];
  const standing = useStanding(client, self);
  const { signal } = self;
  tendPush(client, signal);
  const onNavigate = () => {
    self.draw();
    rememberPlace();
    // On a phone the link that was followed is no longer shown, and focus would be lost with it.
    if (!document.activeElement?.checkVisibility())
      self.element.querySelector(/** @type {"main"} */ (".has-page > main, :not(.has-page) > .side"))?.focus();
  };
  addEventListener("hashchange", onNavigate, { signal });
  const onReturn = () => {
    returns++;
    self.update();
  };
  // Browsers report no change of address for a link to the present one.
  self.element.onclick = ({ target }) => {
    if (target instanceof Element && target.closest("a")?.href === location.href) onReturn();
  };
  /** @param {MessageEvent} event A click on a notification, if this is its user's tab. */
  const onMessage = ({ data: { userId, conversationId, sequence }, ports }) => {
    ports[0]?.postMessage(userId === client.state.userId);
    if (userId !== client.state.userId) return;
    const address = link({ conversation: conversationId, sequence });
    if (address === location.hash) onReturn();
    else location.assign(address);
  };
  navigator.serviceWorker?.addEventListener("message", onMessage, { signal });
  self.onEnd(() => {
    document.title = "dengon";
  });

  /**
   * The viewer's inboxes and, if the address names one, a shop that their team supervises. Null while that loads.
   * @param {DeskFragment[]} own
   */
  const desksWith = (own) => {
    const id = route().desk;
    if (!id || own.some((desk) => desk.id === id)) return own;
    const { data, error } = supervised({ id }).state;
    if (!data && !error) return null;
    return data?.counts ? [...own, data] : own;
  };

  /** @param {Root<OverallQuery>} viewer */
  const layout = ({ unreadMessageCount, unreadNotificationCount, inboxes }) => {
    const desks = desksWith(inboxes.nodes);
    const desk = desks?.find(({ id }) => id === route().desk) ?? desks?.[0];
    const lists = {
      chats: () => Chats({ client }),
      search: () => Search({ client, inboxes: desks ?? inboxes.nodes }),
      notifications: () => Notifications({ client }),
      settings: () => Settings({ client }),
      ...(inboxes.nodes.length > 0 && {
        desk: () => (desk && desks ? Queue({ key: desk.id, client, desk, desks }) : loading()),
      }),
    };
    const view = /** @type {keyof typeof lists} */ (
      [route().view, "desk", "chats"].find((name) => name && Object.hasOwn(lists, name))
    );
    /** @type {(name: string, symbol: Icon, label: string, count?: number) => Child} */
    const tab = (name, symbol, label, count = 0) =>
      h(
        "a",
        { href: link({ view: name }), "aria-current": view === name ? "page" : null },
        icon(symbol),
        h("span", null, label),
        badge(count),
      );
    const main = opened(client, desk, standing().moderationInbox?.id);
    const unread = inboxes.nodes.reduce((sum, { counts }) => sum + (counts?.unread ?? 0), 0);
    document.title = unreadNotificationCount > 0 ? `(${unreadNotificationCount}) dengon` : "dengon";
    return h(
      "div.layout",
      { class: main && "has-page" },
      h(
        "nav",
        null,
        lists.desk && tab("desk", "inbox", t("Inbox"), unread),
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
          (view === "desk" && desk ? Overview({ key: desk.id, client, desk }) : notice(t("Choose a conversation."))),
      ),
    );
  };

  return () => {
    const [{ conversation, inbox, page }, { suspension, moderationInbox }] = [route(), standing()];
    const appealLane = page === "appeal" && moderationInbox ? formLane(moderationInbox.id, APPEAL_KEY) : undefined;
    const appeal = moderationInbox && h("a.button", { href: link({ page: "appeal" }) }, t("Appeal"));
    return [
      suspension && suspensionNotice(suspension, appeal),
      Unsent({ client, shown: conversation ?? (inbox ? formLane(inbox) : appealLane), opener }),
      loaded(overall, layout),
    ];
  };
});
