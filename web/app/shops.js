// The shops that a team supervises, each leading to its own queue.

import { component } from "../ui/component.js";
import { h } from "../ui/dom.js";
import { avatar, list, said } from "../ui/parts.js";
import { t, term } from "../ui/words.js";
import { SHOPS } from "./operations.js";
import { link, page } from "./route.js";

export const Shops = component(
  "dengon-shops",
  (/** @type {import("./queue.js").DeskProps} */ { client, desk }, self) => {
    const shops = self.own(client.watch(SHOPS, { id: desk.id }, { pick: ({ inbox }) => inbox?.shops, polled: true }));
    return () =>
      page(
        { title: t("Shops"), inbox: desk.name },
        h(
          "section.card",
          null,
          list(shops, t("This team supervises no shops."), ({ counts, ...shop }) =>
            h(
              "a.row",
              { href: link({ desk: shop.id }) },
              avatar(shop),
              h(
                "span.grow",
                null,
                said(shop.name, "strong.clip"),
                counts &&
                  h(
                    "span.tags",
                    null,
                    h("span.tag", { class: counts.waiting > 0 && "warm" }, term("WAITING"), " ", counts.waiting),
                    h("span.tag", null, term("RECOGNISED"), " ", counts.recognised),
                  ),
              ),
            ),
          ),
        ),
      );
  },
);
