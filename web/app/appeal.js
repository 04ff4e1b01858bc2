// A suspended user's appeal: the one that they have made, or else the form.

import { component } from "../ui/component.js";
import { Contact } from "../ui/contact.js";
import { OWN_INQUIRIES } from "../ui/operations.js";
import { loaded } from "../ui/parts.js";
import { APPEAL_KEY } from "../ui/standing.js";

export const Appeal = component("dengon-appeal", (/** @type {import("../ui/contact.js").Props} */ props, self) => {
  const made = self.own(props.client.watch(OWN_INQUIRIES, { inboxId: props.inboxId, key: APPEAL_KEY }));
  return () => loaded(made, ({ nodes }) => Contact({ ...props, inquiryKey: APPEAL_KEY, existingId: nodes[0]?.id }));
});
