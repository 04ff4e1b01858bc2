// The fields for an inbox's opening hours.

import { h } from "../ui/dom.js";
import { button, checkbox, iconButton, input, select } from "../ui/parts.js";
import { t, weekday } from "../ui/words.js";

/** @import { ConfiguredFragment } from "./operations.js" */
/** @typedef {NonNullable<ConfiguredFragment["hours"]>} Hours */
/** @typedef {Hours["spans"][number]} Span */
/** @typedef {(fields: Partial<Hours>) => void} Change */

/** @type {Span["day"][]} */
const DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];
const USUAL = { opens: "09:00", closes: "17:00" };
const MOST_SPANS = 50;
const MOST_CLOSED_DATES = 400;

const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @returns {Hours} */
const officeHours = () => ({
  timeZone: ownZone(),
  spans: DAYS.slice(0, 5).map((day) => ({ day, ...USUAL })),
  closedDates: [],
});

/** The server also takes 26:00 for 02:00 on the next day, which a time box cannot show. */
const onTheClock = (/** @type {string} */ time) =>
  time.replace(/^\d+/, (hour) => String(Number(hour) % 24).padStart(2, "0"));

/** @param {Span} span */
const isOverADay = ({ opens, closes }) => closes >= "24:00" && onTheClock(closes) > opens;

/**
 * A span of over 24 hours goes on ending on the next day. The stored one tells, since a time that is half typed does not.
 * @type {(span: Span, time: string, stored: Hours | null) => string}
 */
const closingAt = ({ day, closes }, time, stored) =>
  closes >= "24:00" && stored?.spans.some((span) => span.day === day && isOverADay(span))
    ? time.replace(/^\d+/, (hour) => String(Number(hour) + 24))
    : time;

/** @param {Span} span */
const endsNextDay = ({ opens, closes }) => Boolean(opens && closes) && (closes <= opens || closes >= "24:00");

/** @type {(hours: Hours, change: Change) => import("../ui/dom.js").Child} */
function zoneField({ timeZone }, change) {
  const zones = [...new Set([timeZone, ownZone(), "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return select(
    t("Time zone"),
    timeZone,
    zones.map((zone) => [zone, zone.replaceAll("_", " ")]),
    (timeZone) => change({ timeZone }),
  );
}

/** @type {(span: Span, spans: Span[], change: Change, stored: Hours | null) => import("../ui/dom.js").Child} */
function spanFields(span, spans, change, stored) {
  /** @param {Partial<Span>} times */
  const revise = (times) => change({ spans: spans.map((one) => (one === span ? { ...span, ...times } : one)) });
  return h(
    "div.span",
    null,
    input("time", span.opens, (opens) => revise({ opens }), { required: true, "aria-label": t("Opens") }),
    "–",
    input("time", onTheClock(span.closes), (closes) => revise({ closes: closingAt(span, closes, stored) }), {
      required: true,
      "aria-label": t("Closes"),
    }),
    iconButton("close", t("Remove these hours"), () => change({ spans: spans.filter((one) => one !== span) })),
    endsNextDay(span) && h("small", null, t("Closes on the next day")),
  );
}

/** @type {(hours: Hours, change: Change, stored: Hours | null) => import("../ui/dom.js").Child} */
function weekFields({ spans }, change, stored) {
  const spansOn = (/** @type {Span["day"]} */ day) => spans.filter((span) => span.day === day);
  /** A day's first hours are like the others', and more begin where the last ones end. */
  const add = (/** @type {Span["day"]} */ day) => {
    const last = spansOn(day).at(-1);
    const times = last ? { opens: onTheClock(last.closes), closes: "" } : (spans[0] ?? USUAL);
    change({ spans: [...spans, { ...times, day }] });
  };
  const [first, ...others] = DAYS.filter((day) => spansOn(day).length > 0);
  const copy = (/** @type {Span["day"]} */ from) =>
    change({ spans: [from, ...others].flatMap((day) => spansOn(from).map((span) => ({ ...span, day }))) });
  return [
    h(
      "div",
      null,
      DAYS.map((day, index) =>
        h(
          "div.weekday",
          { role: "group", "aria-label": weekday(index) },
          h("strong", null, weekday(index)),
          h(
            "div.spans",
            null,
            spansOn(day).map((span) => spanFields(span, spans, change, stored)),
            spansOn(day).length === 0 && h("span.hint", null, t("Closed")),
          ),
          iconButton("plus", t("Add hours"), () => add(day), { disabled: spans.length >= MOST_SPANS }),
        ),
      ),
    ),
    first &&
      others.length > 0 &&
      button(t("Copy {0} to the other open days", weekday(DAYS.indexOf(first))), () => copy(first)),
  ];
}

/** @type {(hours: Hours, change: Change) => import("../ui/dom.js").Child} */
function closedDateFields({ closedDates }, change) {
  const dateField = (/** @type {string} */ date, /** @type {number} */ index) =>
    h(
      "div.span",
      null,
      input("date", date, (date) => change({ closedDates: closedDates.with(index, date) }), {
        required: true,
        max: "9999-12-31",
        "aria-label": t("Closed date"),
      }),
      iconButton("close", t("Remove this date"), () => change({ closedDates: closedDates.toSpliced(index, 1) })),
    );
  return [
    h("h4", null, t("Holidays and other closed dates")),
    closedDates.length > 0 && h("div.buttons", null, closedDates.map(dateField)),
    button(t("Add a date"), () => change({ closedDates: [...closedDates, ""] }), {
      disabled: closedDates.length >= MOST_CLOSED_DATES,
    }),
  ];
}

/**
 * @param {Hours | null} hours Null for always open.
 * @param {Hours | null} stored What switching them on again brings back.
 * @param {(hours: Hours | null) => void} onChange
 */
export function hoursFields(hours, stored, onChange) {
  const toggle = checkbox(t("Open only at certain hours"), Boolean(hours), (on) =>
    onChange(on ? (stored ?? officeHours()) : null),
  );
  if (!hours) return [toggle, h("small", null, t("The inbox counts as always open."))];
  /** @type {Change} */
  const change = (fields) => onChange({ ...hours, ...fields });
  return [
    toggle,
    h("small", null, t("Customers can write at any time. While you are closed, they see when you open.")),
    [zoneField, weekFields, closedDateFields].map((fields) => fields(hours, change, stored)),
  ];
}
