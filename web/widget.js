// <dengon-chat>: a conversation, or a user's inquiries with an inbox, in a host's own page.

import { h, render } from "./ui/dom.js";
import { Frame, signInNotice } from "./ui/frame.js";
import { Appealing } from "./widget/appealing.js";
import { Inquiries } from "./widget/inquiries.js";
import { SignIn } from "./widget/sign-in.js";
import { Single } from "./widget/single.js";

/** @import { Session } from "./ui/session.js" */
/** @import { Token } from "./widget/sign-in.js" */

const SERVER = new URL("..", import.meta.url);
const STYLES = ["ui/base", "ui/thread", "widget/widget"].map((name) => new URL(`${name}.css`, import.meta.url).href);

/**
 * A page cannot see that a key was typed into a box in here, and would take it for one of its own shortcuts.
 * @param {Event} event
 */
function keepTyping(event) {
  const typed = event.target instanceof Element && event.target.matches("textarea, input, select");
  if (typed && event instanceof KeyboardEvent && !["Tab", "Escape"].includes(event.key)) event.stopPropagation();
}

class DengonChat extends HTMLElement {
  static observedAttributes = ["token", "conversation", "inbox", "key", "inquiry-key"];
  #root = this.attachShadow({ mode: "open" });
  #signIn = new SignIn(SERVER);
  /** @type {{ token: Token, from: "attribute" | "property" }} Whichever was set last. */
  #given = { token: undefined, from: "attribute" };
  /** A property that the page set before this script ran is later than the attribute, which is announced after it. */
  #staleAttribute = false;
  #stylesLoaded = 0;
  /** @type {Map<string, import("./widget/inquiries.js").Place>} */
  #places = new Map();
  /** @type {Set<string | null>} */
  #appellants = new Set();
  /** Whether the user was typing here when the token was set. */
  #hadFocus = false;
  /** @type {number | undefined} */
  #unread;

  constructor() {
    super();
    const early = Object.getOwnPropertyDescriptor(this, "token");
    if (early && Reflect.deleteProperty(this, "token") && early.value !== undefined) {
      this.#given = { token: early.value, from: "property" };
      this.#staleAttribute = this.hasAttribute("token");
    }
    for (const type of ["keydown", "keypress", "keyup"]) this.#root.addEventListener(type, keepTyping);
    this.#signIn.subscribe(() => {
      const { client } = this.#signIn.state;
      client?.subscribe(() => client.closed && this.#tellUnread(0));
      if (this.#unread) this.#tellUnread(0);
      this.#draw();
    });
  }

  /** A token, a function that supplies fresh ones, or null to sign out. */
  get token() {
    return this.#given.token ?? "";
  }

  /** @param {Token} token */
  set token(token) {
    // Frameworks set undefined for a property that they have no value for.
    if (token !== undefined || this.#given.from === "property") this.#give(token, "property");
  }

  connectedCallback() {
    this.#signIn.use(this.#given.token);
  }

  disconnectedCallback() {
    this.#signIn.use(undefined);
  }

  /**
   * @param {string} name
   * @param {string | null} _
   * @param {string | null} value
   */
  attributeChangedCallback(name, _, value) {
    if (name !== "token") this.#draw();
    else if (this.#staleAttribute) this.#staleAttribute = false;
    else if (value !== null || this.#given.from === "attribute") this.#give(value, "attribute");
  }

  /**
   * @param {Token} token
   * @param {"attribute" | "property"} from
   */
  #give(token, from) {
    this.#given = { token, from };
    if (token === null) for (const held of [this.#places, this.#appellants]) held.clear();
    this.#hadFocus ||= this.#root.activeElement?.matches("textarea") ?? false;
    if (this.isConnected || token === null) this.#signIn.use(token);
  }

  /** Once, and only if the user has not gone elsewhere meanwhile. */
  #takeFocus = () => {
    const had = this.#hadFocus;
    this.#hadFocus = false;
    return had && document.activeElement === document.body;
  };

  /** @param {number} count */
  #tellUnread = (count) => {
    if (count === this.#unread) return;
    this.#unread = count;
    this.dispatchEvent(new CustomEvent("dengon-unread", { detail: { count }, bubbles: true, composed: true }));
  };

  /** @param {Session} client */
  #content = (client) =>
    Appealing({
      client,
      content: this.#asked(client),
      appellants: this.#appellants,
      places: this.#places,
      hadFocus: this.#takeFocus,
    });

  /** @param {Session} client */
  #asked(client) {
    const [id, inboxId, inquiryKey, key] = ["conversation", "inbox", "inquiry-key", "key"].map(
      (name) => this.getAttribute(name) || undefined,
    );
    const shared = { client, hadFocus: this.#takeFocus, onUnread: this.#tellUnread };
    if (id) return Single({ key: id, id, ...shared });
    return (
      inboxId &&
      Inquiries({
        key: `${inboxId} ${inquiryKey ?? key}`,
        inboxId,
        inquiryKey: inquiryKey ?? key,
        places: this.#places,
        ...shared,
      })
    );
  }

  #draw() {
    const { client, count } = this.#signIn.state;
    const onload = () => ++this.#stylesLoaded === STYLES.length && this.#draw();
    // Without its styles nothing scrolls, and every message would seem to have been seen.
    const styled = this.#stylesLoaded >= STYLES.length;
    render(this.#root, [
      STYLES.map((href) => h("link", { rel: "stylesheet", href, onload, onerror: onload })),
      styled &&
        h(
          "div.widget",
          null,
          client ? Frame({ key: `frame ${count}`, client, content: this.#content }) : signInNotice(),
        ),
    ]);
  }
}

customElements.define("dengon-chat", DengonChat);
