// The list of findings, and the witness of one.

import { catalogue, found, part } from "page/data.js";
import { element } from "page/dom.js";
import { excerpt } from "page/widgets/code.js";
import { figure } from "page/widgets/figure.js";
import { link, placeLink, placeRank, threadLinks } from "page/widgets/links.js";
import { table } from "page/widgets/table.js";
import { facts, heading, prose, section, tag } from "page/widgets/text.js";

/** @import { Child, Finding, Page, Route } from "page/model.d.ts" */
/** @import { Column } from "page/widgets/table.js" */

const SEVERITIES = ["error", "warning", "note"];
const numbers = new Map(catalogue.findings.map((it, number) => [it, number]));

/** @type {Column<Finding>[]} */
export const FINDING_COLUMNS = [
  { title: "Severity", class: "tight", cell: (it) => tag(it.severity, it.severity), rank: (it) => SEVERITIES.indexOf(it.severity) },
  { title: "Rule", class: "tight", cell: (it) => (numbers.has(it) ? link(`finding/${numbers.get(it)}`, it.rule) : it.rule), rank: (it) => it.rule },
  {
    title: "Finding",
    class: "main",
    cell: (it) => [prose(it.message), it.reason !== null && element("div", { class: "reason" }, element("b", {}, "Suppressed: "), it.reason)],
  },
  { title: "Place", cell: (it) => placeLink(it.at), rank: (it) => placeRank(it.at) },
];

/** The most severe come first. @param {Finding[]} findings @param {number} [first] @returns {Child} */
export function findingTable(findings, first) {
  return table({
    rows: findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    first,
    empty: "The rules reported none.",
    words: first ? undefined : (it) => `${it.severity} ${it.rule} ${it.message} ${catalogue.files[it.at[0]].path}`,
    columns: FINDING_COLUMNS,
  });
}

/** @returns {Page} */
export function findingsPage() {
  const { findings, suppressed } = catalogue;
  const content = [element("h1", {}, "Findings"), findingTable(findings), suppressed.length > 0 && section("Suppressed", findingTable(suppressed, 20))];
  return { title: "Findings", section: "findings", content };
}

/** @param {Route} route @returns {Promise<Page>} */
export async function findingPage({ id }) {
  const { rule, severity, message, at, threads } = found(catalogue.findings[+id]);
  const witness = await part("finding", id);
  const traces = witness.traces.map(([title, steps]) => {
    const items = steps.map((it) => element("li", { class: it.kind }, prose(it.message), " ", placeLink(it.at)));
    return element("div", {}, element("h3", {}, prose(title)), element("ol", {}, items));
  });
  const content = [
    heading("Finding", rule),
    element("p", { class: "lead" }, prose(message)),
    facts({
      Severity: tag(severity, severity),
      Place: placeLink(at),
      Threads: threads.length > 0 && threadLinks(threads),
      "To fix it": witness.help && prose(witness.help),
    }),
    traces.length > 0 && section("Witness", figure(witness.figure, "Sequence diagram"), element("div", { class: "traces" }, traces)),
    section("Source", await excerpt(at)),
  ];
  return { title: rule, section: "findings", content };
}
