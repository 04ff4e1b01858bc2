// Small pieces that many screens share.

import { h } from "./dom.js";
import { explain, t } from "./words.js";

/** @import { Watched } from "../client/watch.js" */
/** @import { Child, Props } from "./dom.js" */

/** Strokes on a grid of 24. */
const ICONS = {
  back: "M15 5l-7 7 7 7",
  bell: "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  clip: "M16 8v8a4 4 0 0 1-8 0V7a2.5 2.5 0 0 1 5 0v9a1 1 0 0 1-2 0V9",
  close: "M6 6l12 12M18 6L6 18",
  down: "M5 9l7 7 7-7",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  flag: "M6 21V4M6 5h12l-3 4 3 4H6",
  inbox: "M4 13l2-8h12l2 8v6H4zM4 13h5l1 2h4l1-2h5",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  more: "M5 12h1M11.5 12h1M18 12h1",
  pin: "M8 4h8M10 4v6l-3 4h10l-3-4V4M12 14v7",
  plus: "M12 5v14M5 12h14",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  send: "M12 19V5M6 11l6-6 6 6",
  settings: "M4 8h16M4 16h16M9 5v6M15 13v6",
  star: "M12 3l2.7 5.9 6.3.7-4.7 4.3 1.3 6.3-5.6-3.2-5.6 3.2 1.3-6.3L3 9.6l6.3-.7z",
  smile: "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M8 14q4 4 8 0M9 9v1M15 9v1",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Props} [props]
 */
export const button = (label, onclick, props) =>
  h("button", { type: "button", onclick: () => void onclick(), ...props }, label);

/**
 * @param {Icon} name
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Props} [props]
 */
export const iconButton = (name, label, onclick, props) =>
  button(icon(name), onclick, { class: "round", "aria-label": label, title: label, ...props });

/**
 * @template {string} Value
 * @param {string} label
 * @param {Value} value
 * @param {[NoInfer<Value>, string, boolean?][]} options Each a value, its name, and whether it is only there to be shown.
 * @param {(value: NoInfer<Value>) => unknown} onPick
 * @param {Props} [props]
 */
export function select(label, value, options, onPick, props) {
  const onchange = (/** @type {{ target: { value: Value } }} */ { target }) => void onPick(target.value);
  // On a closed list each of these keys would choose, and so assign or escalate in passing.
  const onkeydown = (/** @type {KeyboardEvent & { target: HTMLSelectElement }} */ event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (!/^(Arrow|Page|Home|End|\S$)/.test(event.key) || modified || !event.target.showPicker) return;
    event.target.showPicker();
    event.preventDefault();
  };
  return field(
    label,
    h(
      "select",
      { value, onchange, onkeydown, ...props },
      options.map(([value, name, disabled]) => h("option", { key: value, value, disabled }, name)),
    ),
  );
}

/**
 * @param {string} label
 * @param {Child} control
 */
export const field = (label, control) => h("label.field", null, h("span", null, label), control);

/**
 * @param {string} type
 * @param {string} value
 * @param {(value: string) => unknown} onInput
 * @param {Props} [props]
 */
export function input(type, value, onInput, props) {
  const oninput = (/** @type {{ target: HTMLInputElement }} */ { target }) => void onInput(target.value);
  return h("input", { type, value, oninput, ...props });
}

/**
 * @param {Child} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} onToggle
 * @param {Props} [props]
 */
export function checkbox(label, checked, onToggle, props) {
  const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) => void onToggle(target.checked);
  return h("label.check", null, h("input", { type: "checkbox", checked, onchange, ...props }), label);
}

/**
 * @param {() => unknown} onSubmit
 * @param {Child[]} children
 */
export function form(onSubmit, ...children) {
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    onSubmit();
  };
  return h("form.stack", { onsubmit }, children);
}

/** Someone's own words, in their own direction. */
export const said = (/** @type {string} */ text, selector = "bdi") => h(selector, { dir: "auto" }, text);

/** @param {{ name: string, avatarUrl?: string | null }} who */
export function avatar({ name, avatarUrl }) {
  const letters = [...name];
  const tint = letters.reduce((sum, letter) => sum + (letter.codePointAt(0) ?? 0), 0) % 6;
  const picture = avatarUrl && h("img", { src: avatarUrl, alt: "", loading: "lazy", referrerpolicy: "no-referrer" });
  return h(`span.avatar.tint-${tint}`, { "aria-hidden": true }, letters[0]?.toUpperCase(), picture);
}

/** @param {number} count */
export const badge = (count) =>
  count > 0 && h("span.badge", { role: "img", "aria-label": t("{0} unread", count) }, count > 99 ? "99+" : count);

/**
 * @param {string} text
 * @param {Child} [action]
 */
export const notice = (text, action) => h("div.notice", null, h("p", null, text), action);

/** Why something that was typed has not gone through, beside its box. */
export const fault = (/** @type {string} */ text) => text && h("p.fault", { role: "alert", dir: "auto" }, text);

export const loading = () => h("div.notice", { role: "status" }, h("span.spinner"), t("Loading…"));

/**
 * A watch's data, or why there is none.
 * @template Value
 * @param {Watched<Value>} watch
 * @param {(data: Value) => Child} draw
 */
export function loaded(watch, draw) {
  const { data, error } = watch.state;
  if (data) return draw(data);
  return error ? notice(explain(error), button(t("Try again"), watch.refresh)) : loading();
}

/**
 * @template {{ nodes: ({ id: string } | { message: { id: string } })[] }} Page
 * @param {Watched<Page>} watch
 * @param {string} empty
 * @param {(node: Page["nodes"][number]) => Child} draw
 */
export function list(watch, empty, draw) {
  return loaded(watch, ({ nodes }) => [
    nodes.length > 0
      ? h(
          "ul.list",
          null,
          nodes.map((node) => h("li", { key: "id" in node ? node.id : node.message.id }, draw(node))),
        )
      : !watch.state.hasMore && notice(empty),
    watch.state.hasMore && button(t("Show more"), () => watch.loadMore(), { class: "wide" }),
  ]);
}
