// Content rules such as a marketplace would set.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { mutation } from "./client.mjs";
import { send } from "./load.mjs";

/** @typedef {{ id: string, pattern: string, notice: string }} Rule */

const MANUAL = new URL("../../docs/safety.md", import.meta.url);
/** As long as rules may take to come into force. */
const IN_FORCE_MS = 2000;

const SERVICES =
  `whatsapp telegram wechat kakao viber skype snapchat discord instagram paypal venmo zelle cashapp revolut
  paypay bitcoin`.split(/\s+/);
/** Ways to take a deal elsewhere, as patterns. */
const APPROACHES = /** @type {((service: string) => string)[]} */ ([
  (service) => String.raw`\b(?:add|text|message|find) me (?:on|via|at) ${service}\b`,
  (service) => String.raw`${service}\s*(?:id|handle|name)?\s*[:=@]\s*\w{3,}`,
  (service) => String.raw`\b(?:pay|send|transfer)\b.{0,20}\b${service}\b`,
  (service) => [...service].join(String.raw`[\s._*-]+`),
  (service) => `${service}(?:で|に|の)(?:連絡|送金|直接|やり取り|交換)`,
]);

/** @returns {Rule[]} The manual's rules for phone numbers, e-mail addresses and links. */
export function manualRules() {
  const blocks = [...readFileSync(MANUAL, "utf8").matchAll(/^```json\n(.*?)^```/gms)].map(([, json = ""]) => json);
  const block = blocks.find((json) => ["phone", "email", "link"].every((id) => json.includes(`"id": "${id}"`)));
  if (!block) throw new Error("docs/safety.md has no rules with the ids phone, email and link");
  return JSON.parse(block);
}

/**
 * @param {string} id
 * @param {string} pattern
 * @returns {Rule}
 */
export const rule = (id, pattern) => ({ id, pattern, notice: "That cannot be sent here." });

/** @param {string[]} words */
export const anywhere = (words) => words.join("|");

/** @param {string[]} words */
export const asWholeWords = (words) => String.raw`\b(?:${anywhere(words)})\b`;

/**
 * The manual's 3, 80 about other services, and 17 that share out the words.
 * @param {string[]} words
 */
export function hundredRules(words) {
  const rules = [
    ...manualRules(),
    ...SERVICES.flatMap((service) => APPROACHES.map((approach, n) => rule(`${service}-${n}`, approach(service)))),
  ];
  const lists = 100 - rules.length;
  for (let list = 0; list < lists; list++) {
    const share = words.filter((_, n) => n % lists === list);
    rules.push(rule(`words-${list}`, list % 2 ? asWholeWords(share) : anywhere(share)));
  }
  return rules;
}

/**
 * Resolves once they are in force. It sends nothing to find that out, which would warm them up.
 * @param {import("./server.mjs").Server} server
 * @param {Rule[]} rules
 */
export async function setRules(server, rules) {
  await server.backend().graphql(mutation("setContentRules"), { input: { rules } });
  await sleep(IN_FORCE_MS);
}

/**
 * Rules that judged nothing would be fast too.
 * @param {import("./load.mjs").Sender} sender
 * @param {string} body
 */
export async function expectRefusal({ client, conversationId }, body) {
  const outcome = await send(client, conversationId, body).catch(String);
  if (!String(outcome).includes("CONTENT_REFUSED")) throw new Error(`the rules did not refuse …${body.slice(-20)}`);
}
