// Whether and where an inbox takes new inquiries.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { Draft } from "../ui/drafts.js";
import { button, field, form, input, loaded, select } from "../ui/parts.js";
import { t } from "../ui/words.js";
import { INTAKE, SET_INTAKE } from "./operations.js";
import { page } from "./route.js";

/** @import { Root } from "../client/graphql.js" */
/** @import { IntakeQuery } from "./operations.js" */
/** @import { DeskProps } from "./queue.js" */
/** @typedef {Root<IntakeQuery>} Setting */

/** @type {(a: Setting, b: Setting) => boolean} */
const same = (a, b) => a.intake === b.intake && a.externalContactUrl === b.externalContactUrl;

export const Intake = component("dengon-intake", (/** @type {DeskProps} */ props, self) => {
  const [{ client }, inboxId] = [props, props.desk.id];
  const inbox = self.own(client.watch(INTAKE, { id: inboxId }, { polled: true }));
  const state = self.state({ saved: false });
  /** What has been changed here, and what was stored when that began. */
  const blank = { changes: /** @type {Partial<Setting>} */ ({}), basis: /** @type {Setting | null} */ (null) };
  const draft = new Draft(client, `intake ${inboxId}`, blank, { inboxId });
  self.follow(client.keeping.shelf);
  /** @type {Record<Setting["intake"], string>} */
  const names = { ON_SITE: t("Take them here"), EXTERNAL: t("Send people elsewhere"), CLOSED: t("Take none") };

  /** @param {Setting} shown What the viewer has been shown as stored. Nothing that they have not seen is replaced. */
  const save = async (shown) => {
    const stored = (await client.request(INTAKE, { id: inboxId })).inbox;
    const { changes } = draft.value;
    if (stored && same(stored, shown)) {
      const intake = changes.intake ?? stored.intake;
      // The link is kept while it is not in use.
      const url = (intake === "EXTERNAL" && changes.externalContactUrl) || stored.externalContactUrl;
      await client.request(SET_INTAKE, { input: { inboxId, intake, externalContactUrl: url } });
      inbox.set({ data: { intake, externalContactUrl: url } });
      draft.clear();
      state.saved = true;
    } else {
      draft.change({ basis: draft.value.basis ?? shown });
      inbox.set({ data: stored });
    }
  };

  /** @param {Setting} stored */
  const content = (stored) => {
    const { changes, basis } = draft.value;
    const { intake, externalContactUrl: url } = { ...stored, ...changes };
    const unsaved = !same(stored, { intake, externalContactUrl: url });
    const manager = props.desk.viewerRole === "MANAGER";
    /** @param {Partial<Setting>} more */
    const change = (more) => {
      draft.change({ changes: { ...changes, ...more }, basis: basis ?? stored });
      state.saved = false;
    };
    const now = [names[stored.intake], stored.externalContactUrl].filter(Boolean).join(" · ");
    return form(
      () => self.attempt(save(stored)),
      basis &&
        !same(basis, stored) &&
        h(
          "p.offer",
          { role: "alert" },
          h("span", null, t("A colleague has changed this to: {0}. Save to put yours in its place.", now)),
          button(t("Keep theirs"), () => draft.clear()),
        ),
      h(
        "fieldset.stack",
        { disabled: !manager },
        select(
          t("New inquiries"),
          intake,
          /** @type {[Setting["intake"], string][]} */ (Object.entries(names)),
          (intake) => change({ intake }),
        ),
        intake === "EXTERNAL" &&
          field(
            t("Link (https, mailto or tel)"),
            input("url", url ?? "", (externalContactUrl) => change({ externalContactUrl }), { required: true }),
          ),
        h("p.hint", null, t(manager ? "Existing inquiries carry on either way." : "Only managers can do this.")),
        h("button.primary", null, t("Save")),
      ),
      h("p", { role: "status" }, state.saved && t("Saved."), unsaved && t("Not saved yet.")),
      unsaved && button(t("Discard"), () => draft.clear()),
    );
  };

  return () => page({ title: t("Intake"), inbox: props.desk.name }, h("section.card", null, loaded(inbox, content)));
});
