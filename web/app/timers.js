// The field for a length of time, which the server takes in seconds.

import { h } from "../ui/dom.js";
import { field, input, select } from "../ui/parts.js";
import { t } from "../ui/words.js";

/** @typedef {keyof typeof UNITS} Unit */
/** @typedef {{ amount: string, unit: Unit }} Timer As it is typed. With no amount, it is off. */

const UNITS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

/** @param {Timer} timer */
export const secondsOf = ({ amount, unit }) => (amount ? Math.round(Number(amount) * UNITS[unit]) : null);

/**
 * In the largest of these units that holds it exactly.
 * @param {number | null} seconds
 * @param {Unit[]} units
 * @returns {Timer}
 */
export function timerOf(seconds, units) {
  if (seconds === null) return { amount: "", unit: "hours" };
  const unit = units.find((unit) => seconds % UNITS[unit] === 0) ?? "seconds";
  return { amount: String(seconds / UNITS[unit]), unit };
}

/**
 * @param {string} label
 * @param {Timer} timer
 * @param {Unit[]} units
 * @param {(timer: Timer) => void} onChange
 */
export function timerField(label, { amount, unit }, units, onChange) {
  const max = (366 * UNITS.days) / UNITS[unit];
  return h(
    "div.inline.timer",
    { role: "group", "aria-label": label },
    field(
      label,
      input("number", amount, (amount) => onChange({ amount, unit }), {
        min: 0,
        max,
        step: "any",
        placeholder: t("Off"),
      }),
    ),
    select(
      t("Unit"),
      unit,
      [...new Set([...units, unit])].map((one) => [one, t(one)]),
      (unit) => onChange({ amount, unit }),
    ),
  );
}
