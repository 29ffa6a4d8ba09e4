// The MC/DC table of one decision.

import { isMeasured } from "page/data.js";
import { element } from "page/dom.js";
import { link, placeLink } from "page/widgets/links.js";
import { badge, credited, glyph } from "page/widgets/status.js";

/** @import { Decision } from "page/model.d.ts" */
/** @import { Listing } from "page/listing.js" */

/** @param {Listing} listing @param {Decision} decision @returns {HTMLElement} */
export function decisionTable(listing, { at, text, conditions, evaluations }) {
  const head = element(
    "tr",
    {},
    element("th", { scope: "col" }, "Evaluation"),
    conditions.map((it) => element("th", { scope: "col" }, element("code", {}, it.text))),
    element("th", { scope: "col" }, "Decision"),
    isMeasured && element("th", { scope: "col", class: "main" }, "Seen"),
  );
  const rows = evaluations.map(({ values, verdict, credit }, row) => {
    const cells = conditions.map((it, column) => {
      const value = { T: "true", F: "false" }[values[column]] ?? "–";
      return element("td", {}, it.pair?.includes(row) ? element("b", { class: "pair" }, value) : value);
    });
    const seen = credit ? [glyph("covered"), " ", credited(credit)] : [glyph("open"), " never"];
    const number = element("th", { scope: "row" }, row + 1);
    return element("tr", {}, number, cells, element("td", {}, String(verdict)), isMeasured && element("td", {}, seen));
  });
  const pairs = conditions.map(({ pair, requirement }) => {
    if (requirement === null) return element("td", {}, "constant");
    const status = link(`requirement/${requirement}`, badge(listing.status(requirement)));
    return element("td", {}, pair ? `${pair[0] + 1} and ${pair[1] + 1}` : "none listed", element("div", {}, status));
  });
  const rest = element("td", { colspan: isMeasured ? 2 : 1 });
  const whole = element(
    "table",
    { class: "decision" },
    element("caption", {}, "MC/DC of ", element("code", {}, text), " at ", placeLink(at)),
    element("thead", {}, head),
    element("tbody", {}, rows),
    element("tfoot", {}, element("tr", {}, element("th", { scope: "row" }, "Pair"), pairs, rest)),
  );
  return element("div", { class: "wide" }, whole);
}
