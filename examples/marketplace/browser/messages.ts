// A chat page with stock libraries alone. For brevity it fetches again on each change; docs/sync.md has the thrifty way.

import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { createClient } from "graphql-ws";
import {
  ChangesDocument,
  ConversationsDocument,
  HistoryDocument,
  SendDocument,
  type ShownFragment,
} from "../generated/operations";
import { outbox } from "./outbox";
import { renewSession } from "./session";

const PAUSE_MS = 300;

const complain = (error?: Error) => document.querySelector("#problem")?.replaceChildren(error?.message ?? "");

// The socket ends when the cookie's token does, so each reconnect renews it first.
const url = () => renewSession(complain).then(() => `${location.origin.replace("http", "ws")}/graphql`);
const socket = new GraphQLWsLink(createClient({ url, retryAttempts: Infinity, shouldRetry: () => true }));
const client = new ApolloClient({
  link: ApolloLink.split(
    ({ operationType }) => operationType === "subscription",
    socket,
    new HttpLink({ uri: "/graphql" }),
  ),
  cache: new InMemoryCache(),
  queryDeduplication: false,
});

const [picker, log, unsent, form, field] = [
  document.querySelector("select"),
  document.querySelector("ol"),
  document.querySelector("ul"),
  document.querySelector("form"),
  document.querySelector("input"),
];
if (!picker || !log || !unsent || !form || !field) throw new Error("the page is incomplete");

function item({ body, deletedAt, actingAs, attachments }: ShownFragment): HTMLElement {
  const element = document.createElement("li");
  element.append(`${actingAs.name}: ${deletedAt ? "(deleted)" : body}`);
  for (const { name, url, thumbnailUrl } of attachments) {
    const link = Object.assign(document.createElement("a"), { href: url });
    link.append(thumbnailUrl ? Object.assign(new Image(), { src: thumbnailUrl, alt: name }) : name);
    element.append(link);
  }
  return element;
}

const draw = async () => {
  const { data } = await client.query({ query: ConversationsDocument, fetchPolicy: "network-only" });
  // Read only now, since the user may have chosen another while the list was on its way.
  const chosen = picker.value;
  const options = data?.conversations.nodes.map(
    ({ id, title, subject }) => new Option(subject ?? title, id, false, id === chosen),
  );
  picker.replaceChildren(...(options ?? []));
  // What was typed for a conversation that has been deleted must not go to the next.
  if (chosen && picker.value !== chosen) form.reset();
  const history = picker.value
    ? await client.query({ query: HistoryDocument, variables: { id: picker.value }, fetchPolicy: "network-only" })
    : null;
  log.replaceChildren(...(history?.data?.messages?.nodes.map(item) ?? []));
};
// One after another, so that an older answer is never drawn over a newer. At most one waits, and each is followed by a
// pause, since an import brings many events a second.
let [drawing, waiting] = [Promise.resolve(), false];
const redraw = () => {
  if (waiting) return;
  waiting = true;
  drawing = drawing.then(async () => {
    waiting = false;
    await draw().catch(complain);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  });
};

const send = outbox(unsent, (input) => client.mutate({ mutation: SendDocument, variables: { input } }));
form.onsubmit = (event) => {
  event.preventDefault();
  const [chosen] = picker.selectedOptions;
  if (!chosen) return complain(new Error("There is no conversation to write in."));
  complain();
  send(chosen.value, chosen.text, field.value);
  // At once: by the time of the answer, the field may hold the next message.
  form.reset();
};
picker.onchange = redraw;
// The first event is a RESYNC, which brings the first drawing.
client.subscribe({ query: ChangesDocument }).subscribe(redraw);
