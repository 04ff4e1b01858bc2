// Sends messages one at a time, so that they are stored in the order in which they were written.

import type { SendInput } from "../generated/operations";

/** Shows in `list` what is not sent yet, and returns the function that adds to it. */
export function outbox(list: Element, send: (input: SendInput) => Promise<unknown>) {
  let sending = Promise.resolve();

  async function deliver(input: SendInput, row: Element): Promise<void> {
    try {
      await send(input);
    } catch (error) {
      if (await askToRetry(row, error as Error)) await deliver(input, row);
    }
  }

  return (conversationId: string, body: string) => {
    // Made once for each message, so that trying again cannot double it.
    const input = { conversationId, clientMessageId: crypto.randomUUID(), content: { body } };
    const row = list.appendChild(Object.assign(document.createElement("li"), { textContent: body }));
    sending = sending.then(() => deliver(input, row)).then(() => row.remove());
  };
}

function askToRetry(row: Element, { message }: Error): Promise<boolean> {
  const question = row.appendChild(Object.assign(document.createElement("p"), { role: "alert" }));
  return new Promise<boolean>((resolve) => {
    const button = (textContent: string, retry: boolean) =>
      Object.assign(document.createElement("button"), { textContent, onclick: () => resolve(retry) });
    question.append(`${message} `, button("Try again", true), " ", button("Discard", false));
  }).finally(() => question.remove());
}
