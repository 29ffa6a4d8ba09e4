// One requirement: where it is, what became of it, and why.

import { Missing, catalogue, hasPart, part } from "page/data.js";
import { element } from "page/dom.js";
import { loadListing } from "page/listing.js";
import { excerpt } from "page/widgets/code.js";
import { decisionTable } from "page/widgets/decision.js";
import { link, objectLinks, pathLink, threadLinks } from "page/widgets/links.js";
import { caseFor } from "page/widgets/requirements.js";
import { badge, credited } from "page/widgets/status.js";
import { facts, heading, kindLabel, prose, section, tag } from "page/widgets/text.js";

/** @import { Child, Justification, Page, Route } from "page/model.d.ts" */
/** @import { Listing } from "page/listing.js" */

/** @param {Route} route @returns {Promise<Page>} */
export async function requirementPage(route) {
  const listing = await loadListing();
  const number = await locate(listing, route);
  const { id, text, reason, credit, unreached, to } = listing.row(number);
  const [from, joint, generated] = [listing.from(number), listing.joint.get(number), caseFor.get(number)];
  const justifications = catalogue.justifications.filter((it) => it.requirements.includes(number));
  const decisions = hasPart("source", from[0]) ? (await part("source", from[0])).decisions : [];
  const decision = decisions.find(({ conditions }) => conditions.some((it) => it.requirement === number));
  const content = [
    heading("Requirement", id),
    element("p", { class: "lead" }, prose(text)),
    facts({
      Status: [badge(listing.status(number)), unreached && !credit && [" ", tag("no entry reaches it")]],
      Why: listing.status(number) !== "justified" && reason && prose(reason),
      Criterion: [listing.criterion(number), " ", kindLabel(listing.kind(number)), joint?.conflict && [" ", tag("conflict", "warning")]],
      Threads: listing.threads(number).length > 0 && threadLinks(listing.threads(number)),
      Objects: joint?.objects.length ? objectLinks(joint.objects) : null,
      "Covered by": credit && credited(credit),
      "To cover it": generated !== undefined && link(`case/${generated}`, `Test case ${generated + 1}`),
    }),
    justifications.map(justification),
    decision && section("Evaluations", decisionTable(listing, decision)),
    section("Source", element("div", { class: "excerpts" }, await Promise.all([excerpt(from, to && "From"), to && excerpt(to, "To")]))),
  ];
  return { title: id, section: "requirements", content };
}

/**
 * An address has its number, or its id. With an id, `n` says where to look first.
 * @param {Listing} listing @param {Route} route @returns {Promise<number>}
 */
async function locate(listing, { id, query }) {
  const isNumber = /^\d+$/.test(id);
  const hint = listing.all[Number(isNumber ? id : query.get("n"))];
  for (const candidates of [hint === undefined ? [] : [hint], isNumber ? [] : listing.all]) {
    await listing.load(candidates);
    const number = candidates.find((it) => isNumber || listing.row(it).id === id);
    if (number !== undefined) return number;
  }
  throw new Missing();
}

/** @param {Justification} it @returns {Child} */
function justification(it) {
  return section(
    "Justification",
    it.flag && element("p", { class: "notice" }, it.flag),
    element("blockquote", {}, it.reason),
    facts({ Class: it.class, Author: it.author, Standing: it.standing, "Written at": pathLink(it.file, it.line) }),
  );
}
