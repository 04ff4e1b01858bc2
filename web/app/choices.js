// How a list is filtered, or what was searched for. The tab remembers it, and keeps it out of the browser's history.

/** @import { Self } from "../ui/component.js" */
/** @import { Session } from "../ui/session.js" */

const PREFIX = "dengon.choices ";

/**
 * Like `self.state`, but it outlasts the component and a reload.
 * @template {object} Fields
 * @param {Session} client
 * @param {Self} self
 * @param {string} name
 * @param {Fields} initial
 * @returns {[Readonly<Fields>, (fields: Partial<Fields>) => void]}
 */
export function useChoices(client, self, name, initial) {
  const key = `${PREFIX}${name} ${client.state.userId}`;
  const choices = self.state({ ...initial, ...JSON.parse(sessionStorage.getItem(key) ?? "{}") });
  return [choices, (fields) => sessionStorage.setItem(key, JSON.stringify(Object.assign(choices, fields)))];
}

export function forgetChoices() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
}
