// The first page: the program at a glance.

import { catalogue, isMeasured, part } from "page/data.js";
import { element } from "page/dom.js";
import { HAND_OVERS, UNTESTED } from "page/listing.js";
import { findingTable } from "page/pages/findings.js";
import { gapSummary, gapTable } from "page/pages/gaps.js";
import { link } from "page/widgets/links.js";
import { required, summaryTable } from "page/widgets/status.js";
import { counted, grouped, heading, note, prose, section } from "page/widgets/text.js";
import { views } from "page/widgets/views.js";

/** @import { Child, Page, Route } from "page/model.d.ts" */
/** @import { Query } from "page/widgets/links.js" */

const FIRST_ROWS = 5;

/** @param {Route} route @returns {Promise<Page>} */
export async function overviewPage({ query }) {
  const content = [
    heading(isMeasured ? `Coverage of ${counted(catalogue.runs.length, "run")}` : "Static analysis", catalogue.title),
    notices(),
    element("div", { class: "cards" }, cards()),
    section("Threads, and what lies between them", views(await part("program"), query, "map")),
    section(
      isMeasured ? "Coverage" : "Requirements",
      !isMeasured && note(prose("Nothing was measured. `threadchart cover` runs your tests, and `threadchart report --format html` shows what they met.")),
      summaryTable(),
    ),
    section("Findings", findingTable(catalogue.findings, FIRST_ROWS)),
    section("Not analysed", gapSummary(), catalogue.gaps.length > 0 && gapTable(FIRST_ROWS)),
  ];
  return { title: "Overview", section: "overview", content };
}

/** What a reader must know before trusting any total. @returns {Child} */
export function notices() {
  const { entry, threads, objects } = catalogue.scope;
  const chosen = [entry ?? [], threads, objects].flat();
  const partial = catalogue.runs.filter((it) => it.isPartial);
  const missed = catalogue.summary.filter((it) => !it.passes);
  const stale = catalogue.justifications.filter((it) => it.flag);
  const sentences = [
    chosen.length > 0 && `This report is narrowed to ${chosen.join(", ")}.`,
    ...partial.map((it) => `The run ${it.name} is partial: it ended with ${it.ending}.`),
    missed.length > 0 && `Below the threshold: ${missed.map((it) => it.name).join(", ")}.`,
    stale.length > 0 && `${counted(stale.length, "justification")} must be looked at again.`,
  ];
  return sentences.map((it) => it && element("p", { class: "notice" }, it));
}

/** @returns {Child} */
function cards() {
  const handOvers = catalogue.summary.find((it) => it.name === HAND_OVERS)?.tally;
  const criteria = catalogue.summary.filter((it) => it.requires);
  const justified = criteria.reduce((sum, it) => sum + it.tally.justified, 0);
  const untested = handOvers ? required(handOvers) - handOvers.covered : 0;
  const ending = isMeasured && handOvers ? `never tested, of ${grouped(required(handOvers))}` : "to test";
  return [
    card("threads", catalogue.threads.filter((it) => it.hasPage).length, "thread"),
    card("objects", catalogue.objects.length, "shared object"),
    handOvers && card("requirements", untested, "hand-over", ending, { criterion: HAND_OVERS, status: isMeasured ? UNTESTED.join() : "open" }),
    isMeasured && card("requirements", justified, "requirement", "excused", { status: "justified" }),
    card("findings", catalogue.findings.length, "finding"),
    card("gaps", catalogue.gaps.length, "place", "not analysed"),
  ];
}

/** @param {string} page @param {number} count @param {string} noun @param {string} [ending] @param {Query} [query] @returns {Child} */
function card(page, count, noun, ending = "", query = {}) {
  const [number, ...words] = counted(count, noun).split(" ");
  return link(page, [element("b", {}, number), ` ${words.join(" ")} ${ending}`], query);
}
