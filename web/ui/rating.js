// Asks a customer how a solved inquiry went.

import { act, intended, unconfirmed } from "./actions.js";
import { component } from "./component.js";
import { h } from "./dom.js";
import { Draft } from "./drafts.js";
import { RATE_INQUIRY } from "./operations.js";
import { button, form, icon, iconButton, said } from "./parts.js";
import { textField } from "./text-field.js";
import { t } from "./words.js";

/** @import { Details, Session } from "./session.js" */
/** @typedef {{ viewerCanRate: boolean, statusChangedAt: string, rating: object | null } | null} Rateable */

const SCORES = [1, 2, 3, 4, 5];
const COMMENT_LENGTH = 1000;
/** Someone who has not rated by then does not care to. The inquiry itself goes on asking. */
const REMINDED_FOR_MS = 3 * 24 * 3600 * 1000;

/** @type {(client: Session, conversationId: string) => Draft<{ comment: string | null }>} */
export const commentDraft = (client, conversationId) =>
  new Draft(client, `${conversationId} rating`, { comment: /** @type {string | null} */ (null) }, { conversationId });

/** @param {Rateable} inquiry */
export const awaitsRating = (inquiry) =>
  inquiry?.viewerCanRate && !inquiry.rating && Date.now() - Date.parse(inquiry.statusChangedAt) < REMINDED_FOR_MS;

/** @param {Rateable} inquiry */
export const ratingRequestTag = (inquiry) =>
  awaitsRating(inquiry) && h("span.tag.warm", null, icon("star"), t("Please rate"));

export const Rating = component("dengon-rating", (/** @type {{ client: Session, details: Details }} */ props, self) => {
  const { client } = props;
  const conversationId = props.details.id;
  const draft = commentDraft(client, conversationId);
  self.follow(client.keeping.shelf);
  self.follow(client.keeping.outbox);

  const given = () => intended(props, RATE_INQUIRY) ?? props.details.inquiry?.rating;
  /** @type {(score: number, comment?: string | null) => void} */
  const rate = (score, comment) => act(props, RATE_INQUIRY, { conversationId, score, comment }, t("Send the rating"));
  /** @type {(comment: string | null, focused: string) => void} */
  const setComment = (comment, focused) => {
    draft.change({ comment });
    self.draw();
    /** @type {HTMLElement | null} */ (self.element.querySelector(focused))?.focus();
  };
  const endComment = () => setComment(null, ".commenting");
  /** Words that were refused are offered again. */
  const beginComment = () =>
    setComment((unconfirmed(props, RATE_INQUIRY).at(-1)?.input ?? given())?.comment ?? "", "textarea");

  /** @param {number} score */
  const star = (score) =>
    iconButton("star", t("{0} out of 5", score), () => rate(score, given()?.comment), {
      class: score <= (given()?.score ?? 0) ? "round lit" : "round",
      "aria-pressed": score === given()?.score,
    });

  /** @type {(score: number, comment: string) => import("./dom.js").Child} */
  const commentForm = (score, comment) =>
    form(
      () => {
        rate(score, comment.trim() || null);
        endComment();
      },
      textField(t("Comment"), comment, (comment) => draft.change({ comment }), { limit: COMMENT_LENGTH, rows: 2 }),
      h("div.buttons", null, h("button.primary", null, t("Send comment")), button(t("Cancel"), endComment)),
    );

  return () => {
    const [rating, { comment }] = [given(), draft.value];
    const heading = t(rating ? "Thank you for your rating." : "How did we do?");
    const commented = () =>
      h(
        "div.pair",
        null,
        rating?.comment && said(rating.comment, "q.hint.clip"),
        // A customer whom the shop has blocked may give a score and withdraw their words, but add none.
        props.details.sendRefusal === "RECIPIENT_UNAVAILABLE"
          ? rating?.comment && button(t("Remove the comment"), () => rate(rating.score, null))
          : button(t(rating?.comment ? "Edit the comment" : "Add a comment"), beginComment, { class: "commenting" }),
      );
    return [
      h(
        "div.pair",
        null,
        h("strong", { role: "status" }, heading),
        h("div.stars", { role: "group", "aria-label": t("Rating") }, SCORES.map(star)),
      ),
      rating && (comment === null ? commented() : commentForm(rating.score, comment)),
    ];
  };
});
