// Statuses and totals. Each has a sign and a word besides its colour.

import { catalogue, expanded, isMeasured } from "page/data.js";
import { element, joined } from "page/dom.js";
import { link } from "page/widgets/links.js";
import { table } from "page/widgets/table.js";
import { aside, breakable, few, grouped, kindLabel } from "page/widgets/text.js";

/** @import { Child, Credit, StatusName, SummaryLine, Tally } from "page/model.d.ts" */
/** @import { Column } from "page/widgets/table.js" */
/** @import { Query } from "page/widgets/links.js" */

const GLYPHS = new Map(catalogue.statuses);

/** @type {StatusName[]} */
const REQUIRED = isMeasured ? ["covered", "open", "justified", "unmeasured"] : ["open"];

/** Those that a requirement of this report can have. @type {StatusName[]} */
export const STATUSES = [...REQUIRED, "infeasible", "not-built"];

/** @param {StatusName} name @returns {string} */
export function statusLabel(name) {
  return name === "partly" ? "partly covered" : name.replace("-", " ");
}

/** @param {StatusName} name @returns {HTMLElement} */
export function glyph(name) {
  const label = statusLabel(name);
  return element("span", { class: `glyph ${name}`, role: "img", "aria-label": label, title: label }, GLYPHS.get(name));
}

/** @param {StatusName} name @returns {HTMLElement} */
export function badge(name) {
  const sign = element("span", { "aria-hidden": "true" }, GLYPHS.get(name));
  return element("span", { class: `badge ${name}` }, sign, " ", statusLabel(name));
}

/** @param {Tally} tally @param {StatusName} name @returns {number} */
export function countOf(tally, name) {
  return name === "partly" ? 0 : tally[name === "not-built" ? "not_built" : name];
}

/** @param {Tally} tally @returns {number} */
export function required(tally) {
  return REQUIRED.reduce((sum, name) => sum + countOf(tally, name), 0);
}

/** How many of the requirements have each status. @param {StatusName[]} names @param {Query} query @returns {Child} */
export function statusCounts(names, query) {
  const counts = STATUSES.map((status) => ({ status, count: names.filter((it) => it === status).length }));
  const links = counts.filter((it) => it.count > 0).map(({ status, count }) => {
    const label = [glyph(status), ` ${grouped(count)} ${statusLabel(status)}`];
    return link("requirements", label, { ...query, status });
  });
  return element("span", { class: "counts" }, links);
}

/** @param {Tally} tally @param {string | null} percentage @returns {Child} */
function meter(tally, percentage) {
  const parts = REQUIRED.map((it) => element("span", { class: it, style: `flex-grow: ${countOf(tally, it)}` }));
  const bar = element("span", { class: "bar", "aria-hidden": "true" }, parts);
  return percentage ? element("span", { class: "meter" }, bar, percentage) : "–";
}

/**
 * The coverage, and a count for each status that leads to its requirements.
 * @template {{ tally: Tally, coverage: string | null }} T
 * @param {(row: T) => Query} queryOf
 * @returns {Column<T>[]}
 */
export function tallyColumns(queryOf) {
  /** @type {Column<T>} */
  const coverage = {
    title: "Coverage",
    cell: (it) => meter(it.tally, it.coverage),
    rank: (it) => it.tally.covered / required(it.tally) || 0,
  };
  const counts = STATUSES.map((status) => {
    const count = (/** @type {T} */ it) => countOf(it.tally, status);
    const cell = (/** @type {T} */ it) =>
      count(it) > 0 ? link("requirements", grouped(count(it)), { ...queryOf(it), status }) : element("span", { class: "zero" }, 0);
    return { title: [glyph(status), " ", statusLabel(status)], class: "number", cell, rank: count };
  });
  return isMeasured ? [coverage, ...counts] : counts;
}

/** @returns {Child} */
export function summaryTable() {
  /** @type {Column<SummaryLine>[]} */
  const columns = [
    {
      title: "Criterion",
      cell: (it) => (it.requires ? [element("b", {}, it.name), aside(it.requires)] : element("div", { class: "part" }, it.name === "conflict" && element("span", { class: "aside part" }, "of these, "), kindLabel(it.name))),
    },
    ...tallyColumns((/** @type {SummaryLine} */ it) => ({ criterion: it.criterion, ...(!it.requires && { kind: it.name }) })),
  ];
  if (catalogue.summary.some((it) => it.bound !== null)) columns.push({ title: "Threshold", class: "tight", cell: threshold });
  return element("div", { class: "summary" }, table({ columns: columns.map((it) => ({ ...it, rank: undefined })), rows: catalogue.summary }));
}

/** @param {SummaryLine} line @returns {Child} */
function threshold({ bound, passes, gated, coverage }) {
  if (bound === null) return null;
  const verdict = element("b", { class: passes ? "passes" : "fails" }, `${passes ? "✓ reaches" : "✗ under"} ${bound}%`);
  return [verdict, gated !== coverage && aside(`${gated} with justified`)];
}

/** The tests, and the runs, that made something happen. @param {Credit} credit @returns {Child} */
export function credited({ runs, tests }) {
  const numbers = expanded(tests);
  const testLink = (/** @type {number} */ test) => link("requirements", breakable(catalogue.tests[test]), { test });
  const names = few(numbers, (shown) => joined(shown.map(testLink)));
  const inRuns = [runs.length > 1 ? "runs " : "run ", few(runs, (shown) => joined(shown.map((it) => catalogue.runs[it].name)))];
  return numbers.length > 0 ? [names, " in ", inRuns] : inRuns;
}
