// The page on which an inbox is set up for its day.

import { component } from "../ui/component.js";
import { useStanding } from "../ui/standing.js";
import { t } from "../ui/words.js";
import { Configuring } from "./configuring.js";
import { ReplyLibrary } from "./reply-library.js";
import { page } from "./route.js";

/** @import { DeskProps } from "./queue.js" */
/** @typedef {DeskProps & { mayWork: boolean, mayConfigure: boolean }} SettingsProps */

export const InboxSettings = component("dengon-inbox-settings", (/** @type {DeskProps} */ props, self) => {
  const standing = useStanding(props.client, self);
  return () => {
    const { client, desk } = props;
    const mayWork = Boolean(desk.viewerRole) && !standing().suspension;
    const shared = { client, desk, mayWork, mayConfigure: mayWork && desk.viewerRole === "MANAGER" };
    const parts = [Configuring({ key: "settings", ...shared }), ReplyLibrary({ key: "replies", ...shared })];
    return page(
      { title: t("Inbox settings"), inbox: desk.name },
      // An agent comes here for the one part that is theirs to change.
      desk.viewerRole === "AGENT" ? parts.reverse() : parts,
    );
  };
});
