// Sends messages one at a time, so that they are stored in the order in which they were written.

import { CombinedGraphQLErrors } from "@apollo/client";
import type { SendInput } from "../generated/operations";

/** Shows in `list` what is not sent yet, and returns the function that adds to it. `edit` takes back a refused text. */
export function outbox(list: Element, send: (input: SendInput) => Promise<unknown>, edit: (body: string) => void) {
  let sending = Promise.resolve();

  async function deliver(input: SendInput, row: Element): Promise<void> {
    try {
      await send(input);
    } catch (error) {
      // The same text would be refused again, so offer to change it.
      const notice = noticeOf(error);
      if (!(await ask(row, notice ?? (error as Error).message, notice ? "Edit" : "Try again"))) return;
      if (notice) edit(input.content.body ?? "");
      else await deliver(input, row);
    }
  }

  return (conversationId: string, body: string) => {
    // Made once for each message, so that trying again cannot double it.
    const input = { conversationId, clientMessageId: crypto.randomUUID(), content: { body } };
    const row = list.appendChild(Object.assign(document.createElement("li"), { textContent: body }));
    sending = sending.then(() => deliver(input, row)).then(() => row.remove());
  };
}

/** What a content rule tells the writer, if one refused the text. */
function noticeOf(error: unknown): string | null {
  const extensions = CombinedGraphQLErrors.is(error) ? error.errors[0]?.extensions : undefined;
  return extensions?.reason === "CONTENT_REFUSED" ? String(extensions.notice) : null;
}

/** Resolves to whether `remedy` was chosen over discarding the message. */
function ask(row: Element, problem: string, remedy: string): Promise<boolean> {
  const question = row.appendChild(Object.assign(document.createElement("p"), { role: "alert" }));
  return new Promise<boolean>((resolve) => {
    const button = (textContent: string, chosen: boolean) =>
      Object.assign(document.createElement("button"), { textContent, onclick: () => resolve(chosen) });
    question.append(`${problem} `, button(remedy, true), " ", button("Discard", false));
  }).finally(() => question.remove());
}
