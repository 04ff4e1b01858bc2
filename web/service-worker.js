// Shows pushes, and takes a click on one to a tab that is signed in as its user. It caches nothing.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ANSWER_WITHIN_MS = 500;

const tabs = () => worker.clients.matchAll({ type: "window", includeUncontrolled: true });

worker.addEventListener("push", (event) => {
  const { title, body, userId, conversationId, sequence } = event.data?.json() ?? {};
  const options = { body, tag: conversationId, renotify: true, data: { userId, conversationId, sequence } };
  event.waitUntil(worker.registration.showNotification(title, options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});

// The worker has no token. A tab subscribes and registers: one that is open now, or the next to start.
worker.addEventListener("pushsubscriptionchange", (event) => {
  const tell = async () => {
    for (const tab of await tabs()) tab.postMessage("resubscribe");
  };
  event.waitUntil(tell());
});

/** @param {{ userId: string, conversationId: string, sequence?: number | null }} wanted */
async function show(wanted) {
  for (const tab of await tabs()) {
    const { port1, port2 } = new MessageChannel();
    tab.postMessage(wanted, [port2]);
    const taken = await new Promise((resolve) => {
      port1.onmessage = ({ data }) => resolve(data);
      setTimeout(resolve, ANSWER_WITHIN_MS);
    });
    if (taken) return tab.focus();
  }
  const place = new URLSearchParams({ conversation: wanted.conversationId });
  if (wanted.sequence) place.set("sequence", String(wanted.sequence));
  return worker.clients.openWindow(`./#${place}`);
}
