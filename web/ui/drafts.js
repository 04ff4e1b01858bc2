// What has been typed and not sent. It is on the user's shelf, so it outlasts a visit elsewhere, a reload and an expiry.

/** @import { KeptFile } from "../client/kept-files.js" */
/** @import { KeptJob } from "../client/outbox.js" */
/** @import { Item } from "../client/shelf.js" */
/** @import { Identity, Session } from "./session.js" */

/**
 * @template {object} Fields
 */
export class Draft {
  #shelf;
  #key;
  #blank;
  #belongs;

  /**
   * @param {Session} client
   * @param {string} name
   * @param {Fields} blank
   * @param {Pick<Item, "conversationId" | "inboxId">} [belongs] It goes when access to that does.
   */
  constructor(client, name, blank, belongs) {
    this.#shelf = client.keeping.shelf;
    this.#key = `draft ${name}`;
    this.#blank = blank;
    this.#belongs = belongs;
  }

  /** @returns {Fields} */
  get value() {
    return { ...this.#blank, ...this.#shelf.get(this.#key) };
  }

  get isBlank() {
    return !this.#shelf.get(this.#key);
  }

  get changedAt() {
    return this.#shelf.get(this.#key)?.savedAt ?? 0;
  }

  /** @param {Partial<Fields>} fields */
  change(fields) {
    const value = { ...this.value, ...fields };
    const written = (/** @type {Fields} */ some) =>
      JSON.stringify(Object.keys(this.#blank).map((name) => Reflect.get(some, name)));
    if (written(value) === written(this.value)) return;
    if (written(value) === written(this.#blank)) this.clear();
    else this.#shelf.put(this.#key, { ...value, ...this.#belongs });
  }

  clear() {
    this.#shelf.remove(this.#key);
  }
}

/** @typedef {{ id: string, sequence: number }} Target */
/** @typedef {Pick<Identity, "type" | "subjectId" | "name">} Named */

/**
 * @typedef {object} Text
 * @property {string} body
 * @property {KeptFile[]} files
 * @property {Named[]} mentions Those that were picked. One counts while its name is still in the body.
 * @property {Target | null} replyTo
 * @property {boolean} mentionsTeam
 * @property {string} voice The identity that it was typed under. It is never sent under another unasked.
 * @property {string} subject
 * @property {string} follows In a form, the job whose inquiry it is meant for.
 * @property {Target | null} editing The message that it will replace.
 * @property {string} mending The refused job that it will replace.
 * @property {string | null} mendedSubject In place of that job's, once it has been changed.
 * @property {Refused | null} refused What it was sent as, until it is sent again or emptied.
 */
/** @typedef {Pick<KeptJob, "lane" | "conversationId" | "title" | "task" | "refusal">} Refused */

/** @type {Text} */
const BLANK = {
  body: "",
  files: [],
  mentions: [],
  replyTo: null,
  mentionsTeam: false,
  voice: "",
  subject: "",
  follows: "",
  editing: null,
  mending: "",
  mendedSubject: null,
  refused: null,
};

/** @param {{ type: string, subjectId?: string | null }} identity */
export const identityKey = ({ type, subjectId }) => `${type} ${subjectId}`;

/** A conversation's drafts, or a form's. Each kind has its own, so that a note can never reach more people than it was for. */
export class Drafts {
  /**
   * @param {Session} client
   * @param {string} lane
   * @param {string} [conversationId]
   */
  constructor(client, lane, conversationId) {
    /** @param {string} kind */
    const text = (kind) => new Draft(client, `${lane} ${kind}`, BLANK, { conversationId });
    this.message = text("message");
    this.note = text("note");
    this.teamNote = text("team-note");
    this.edit = text("edit");
    this.mode = new Draft(client, `${lane} mode`, { note: false, teamOnly: false, writeAs: "" });
  }
}

/**
 * Whether the user has words there that have not gone out.
 * @param {Session} client
 * @param {string} lane
 */
export function isUnfinished(client, lane) {
  const { message, edit } = new Drafts(client, lane);
  return !message.isBlank || !edit.isBlank || client.keeping.outbox.of(lane).length > 0;
}

export const lines = (/** @type {string[]} */ ...texts) => texts.filter(Boolean).join("\n");

/**
 * Adds the words and files of one draft to another.
 * @param {Draft<Text>} from
 * @param {Draft<Text>} to
 */
export function moveText(from, to) {
  const [moved, held] = [from.value, to.value];
  to.change({ body: lines(held.body, moved.subject, moved.body), files: [...held.files, ...moved.files] });
  from.clear();
}
