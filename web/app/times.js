// An inquiry's times, as tags for staff. Those that count keep up with the clock.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { eachSecond, hasPassed } from "../ui/ticking.js";
import { duration, t, upcoming } from "../ui/words.js";

/** A reply that is due this soon stands out. */
const SOON_MINUTES = 15;

/** Whole minutes, before or after. */
const minutesFrom = (/** @type {string} */ instant) => Math.floor(Math.abs(Date.now() - Date.parse(instant)) / 60_000);

export const Waited = component("dengon-waited", (/** @type {{ since: string }} */ props, self) => {
  self.followPart(eachSecond, () => String(minutesFrom(props.since)));
  return () => {
    const minutes = hasPassed(props.since) ? minutesFrom(props.since) : 0;
    const words = minutes > 0 ? t("Waiting for {0}", duration(minutes * 60)) : t("Waiting for under a minute");
    return h("span.tag.warm", null, words);
  };
});

export const Due = component("dengon-due", (/** @type {{ at: string }} */ props, self) => {
  self.followPart(eachSecond, () => `${hasPassed(props.at)} ${minutesFrom(props.at)}`);
  return () => {
    const [minutes, title] = [minutesFrom(props.at), upcoming(props.at)];
    const span = minutes > 0 && duration(minutes * 60);
    if (hasPassed(props.at)) return h("span.tag.alarm", { title }, span ? t("Overdue by {0}", span) : t("Overdue"));
    const words = span ? t("{0} left to reply", span) : t("Under a minute left to reply");
    return h("span.tag", { title, class: minutes < SOON_MINUTES && "soon" }, words);
  };
});

export const snoozedTag = (/** @type {string} */ until) => h("span.tag", null, t("Snoozed until {0}", upcoming(until)));
