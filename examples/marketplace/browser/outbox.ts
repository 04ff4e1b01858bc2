// Sends messages one at a time, so that they are stored in the order in which they were written.

import { CombinedGraphQLErrors } from "@apollo/client";
import type { SendInput } from "../generated/operations";

/** Shows in `list` what is not sent yet, and returns the function that adds to it. */
export function outbox(list: Element, send: (input: SendInput) => Promise<unknown>) {
  let sending = Promise.resolve();

  async function deliver(input: SendInput, row: Element, words: Text): Promise<void> {
    try {
      await send(input);
    } catch (error) {
      // The same text would be refused again. It is changed in its row, since the page's field may now be for someone else.
      const notice = noticeOf(error);
      const field = Object.assign(document.createElement("input"), { value: words.data, ariaLabel: "Change the text" });
      if (!(await ask(row, notice ? [notice, " ", field] : [(error as Error).message]))) return;
      words.data = field.value;
      await deliver({ ...input, content: { body: field.value } }, row, words);
    }
  }

  return (conversationId: string, title: string, body: string) => {
    // Made once for each message, so that trying again cannot double it.
    const input = { conversationId, clientMessageId: crypto.randomUUID(), content: { body } };
    const [row, words] = [list.appendChild(document.createElement("li")), new Text(body)];
    row.append(`${title}: `, words);
    sending = sending.then(() => deliver(input, row, words)).then(() => row.remove());
  };
}

/** What a content rule tells the writer, if one refused the text. */
function noticeOf(error: unknown): string | null {
  const extensions = CombinedGraphQLErrors.is(error) ? error.errors[0]?.extensions : undefined;
  return extensions?.reason === "CONTENT_REFUSED" ? String(extensions.notice) : null;
}

/** Resolves to whether to try again, rather than discard the message. */
function ask(row: Element, problem: (string | Node)[]): Promise<boolean> {
  const question = row.appendChild(Object.assign(document.createElement("p"), { role: "alert" }));
  return new Promise<boolean>((resolve) => {
    const button = (textContent: string, chosen: boolean) =>
      Object.assign(document.createElement("button"), { textContent, onclick: () => resolve(chosen) });
    question.append(...problem, " ", button("Try again", true), " ", button("Discard", false));
  }).finally(() => question.remove());
}
