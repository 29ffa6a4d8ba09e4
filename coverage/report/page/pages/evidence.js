// The page to print and sign.

import { catalogue, isMeasured, part } from "page/data.js";
import { button, element, joined } from "page/dom.js";
import { loadListing } from "page/listing.js";
import { FINDING_COLUMNS } from "page/pages/findings.js";
import { GAP_COLUMNS, gapSummary } from "page/pages/gaps.js";
import { notices } from "page/pages/overview.js";
import { pathLink, placeLink } from "page/widgets/links.js";
import { requirementColumns } from "page/widgets/requirements.js";
import { summaryTable } from "page/widgets/status.js";
import { Table, table } from "page/widgets/table.js";
import { aside, breakable, counted, facts, grouped, heading, note, prose, section, tag } from "page/widgets/text.js";

/** @import { Child, Page, Parts, StatusName } from "page/model.d.ts" */
/** @import { Listing } from "page/listing.js" */
/** @import { Layout } from "page/widgets/table.js" */

/** A longer list is cut to `FIRST_ROWS` until the page is printed. */
const WHOLE_ROWS = 500;
const FIRST_ROWS = 50;
const MOST_COMPLEX = 10;

const DISCLAIMER =
  "threadchart is not a qualified tool. A preset only chooses criteria and thresholds; this page claims no compliance with any standard.";

/** @returns {Promise<Page>} */
export async function evidencePage() {
  const [evidence, listing] = await Promise.all([part("evidence"), loadListing()]);
  const lists = new Lists();
  const requirements = (/** @type {StatusName[]} */ statuses, /** @type {string} */ empty) => {
    const rows = listing.all.filter((it) => statuses.includes(listing.status(it)));
    return lists.add({ rows, empty, columns: requirementColumns(listing), load: (it) => listing.load(it) });
  };
  const limit = Math.min(...catalogue.presets.map((it) => it.mostComplexity ?? Infinity));
  const tooComplex = evidence.functions.filter((it) => it[2] > limit).length;
  const unmeasured = note("Nothing was measured, so every requirement is open.");
  const sections = [
    section("Subject", subject()),
    section("Runs", runs()),
    section("Totals", summaryTable(), isMeasured && totalsNote()),
    section("Gaps in coverage", isMeasured ? requirements(["open", "unmeasured"], "Nothing is open or unmeasured.") : unmeasured),
    section("Justifications", justifications(lists, listing)),
    section("Left out as infeasible", requirements(["infeasible"], "Nothing is.")),
    section("Left out as not built", notBuilt(lists)),
    evidence.faults.length > 0 && section("What happened and was not predicted", faults(lists, evidence)),
    section("Cyclomatic complexity", complexity(lists, evidence, limit, tooComplex)),
    section("Findings", lists.add({ rows: [...catalogue.findings, ...catalogue.suppressed], columns: FINDING_COLUMNS, empty: "The rules reported none." })),
    section("Not analysed", gapSummary(), catalogue.gaps.length > 0 && lists.add({ rows: catalogue.gaps, columns: GAP_COLUMNS })),
    section("Source files", hashes(lists, evidence)),
    section("Review", signatures()),
  ];
  await lists.ready();
  const printAll = async () => {
    await lists.showAll();
    print();
  };
  const content = element(
    "article",
    { class: "evidence" },
    element("div", { class: "toolbar" }, heading("Coverage evidence", catalogue.title), button("Print, with every list whole", printAll)),
    verdict(tooComplex),
    notices(),
    sections,
  );
  return { title: "Evidence", section: "evidence", content };
}

/** The page's tables. One that is cut says so, on paper too. */
class Lists {
  constructor() {
    /** @type {Table<any>[]} */
    this.tables = [];
  }

  /** @template T @param {Layout<T>} layout @returns {Child} */
  add(layout) {
    if (layout.rows.length === 0) return note(layout.empty);
    const columns = layout.columns.map((it) => ({ ...it, rank: undefined }));
    const made = new Table({ ...layout, columns, first: layout.rows.length > WHOLE_ROWS ? FIRST_ROWS : WHOLE_ROWS });
    this.tables.push(made);
    return made.element;
  }

  /** @returns {Promise<unknown>} */
  ready() {
    return Promise.all(this.tables.map((it) => it.ready));
  }

  /** @returns {Promise<unknown>} */
  showAll() {
    return Promise.all(this.tables.map((it) => it.show(0, Infinity)));
  }
}

/** @param {number} tooComplex @returns {Child} */
function verdict(tooComplex) {
  const gated = catalogue.summary.filter((it) => it.bound !== null);
  const isMet = gated.every((it) => it.passes) && tooComplex === 0;
  const [tone, sentence] = !isMeasured
    ? ["", "Nothing was measured, so this page is no evidence of coverage."]
    : gated.length === 0
      ? ["", "No threshold was set."]
      : isMet
        ? ["passes", "✓ Every threshold is met."]
        : ["fails", "✗ Not every threshold is met."];
  return [
    element("p", { class: `verdict ${tone}` }, sentence),
    note(DISCLAIMER),
    tooComplex > 0 && element("p", { class: "notice" }, `Above the limit of complexity: ${counted(tooComplex, "function")}.`),
  ];
}

/** @returns {Child} */
function subject() {
  const { scope, revision, presets } = catalogue;
  const codes = (/** @type {string[]} */ items) => items.length > 0 && joined(items.map((it) => element("code", {}, it)));
  const differing = revision?.differing.length ?? 0;
  return facts({
    Tool: `threadchart ${catalogue.tool}`,
    Revision: revision
      ? [element("code", {}, revision.commit), aside(differing > 0 ? `Changed since, or not in it: ${counted(differing, "file")}, marked under “Source files”.` : "Every analysed file is as committed.")]
      : "None: the source is in no Git commit.",
    Preset: presets.length > 0 && joined(presets.map((it) => [it.title, " (", element("code", {}, it.name), ")"])),
    Criteria: catalogue.summary.flatMap((it) => (it.requires ? it.name : [])).join(", "),
    Paths: codes(scope.paths),
    Configuration: scope.config && element("code", {}, scope.config),
    Features: scope.features && (codes(scope.features) || "none"),
    "cfg options": codes(scope.cfg),
    "Narrowed to": codes([scope.entry ?? [], scope.threads, scope.objects].flat()),
    Edges: [scope.per_object && "once for each object", scope.conflicts_only && "conflicting lock pairs only"].filter(Boolean).join("; "),
  });
}

/** @returns {Child} */
function runs() {
  return table({
    rows: catalogue.runs,
    first: Infinity,
    empty: "There are none.",
    columns: [
      { title: "Run", cell: (it) => [it.name, aside(`threadchart ${it.tool}`)] },
      {
        title: "Command",
        class: "main",
        cell: (it) => [
          it.command ? element("code", {}, it.command) : "Run by other means",
          aside(it.criteria.join(", ")),
          it.steered !== null && aside(`Steered: threads were held, which gained ${counted(it.steered, "requirement")}.`),
          it.unknown > 0 && aside(`Not counted: ${counted(it.unknown, "result")} for requirements that this analysis does not list.`),
        ],
      },
      { title: "Ended", class: "tight", cell: (it) => [it.time.replace(/\.\d+/, ""), element("div", {}, it.ending, it.isPartial && [" ", tag("partial", "error")])] },
      { title: "Tests", class: "number", cell: (it) => grouped(it.tests) },
    ],
  });
}

/** @returns {Child} */
function totalsNote() {
  const { exercised, predicted } = catalogue.exercised;
  return note(
    "Coverage is covered / (all − infeasible − not built). A threshold also counts what is justified. Percentages are cut off, never rounded up. ",
    exercised > 0 && `The runs exercised ${counted(exercised, "edge")} between threads, those of tests included; the analysis had predicted ${grouped(predicted)}.`,
  );
}

/** @param {Lists} lists @param {Listing} listing @returns {Child} */
function justifications(lists, listing) {
  const named = (/** @type {number} */ it) => aside(listing.status(it), " ", listing.criterion(it), " ", listing.row(it).id, " ", placeLink(listing.from(it)), ": ", prose(listing.row(it).text));
  return lists.add({
    rows: catalogue.justifications,
    empty: "There are none.",
    load: (rows) => listing.load(rows.flatMap((it) => it.requirements)),
    columns: [
      { title: "Class", class: "tight", cell: (it) => [it.class, aside(it.standing)] },
      {
        title: "Reason, and what it names",
        class: "main",
        cell: (it) => [it.reason, it.flag && element("div", { class: "reason" }, element("b", {}, "Attention: "), it.flag), it.requirements.map(named)],
      },
      { title: "Author", cell: (it) => [it.author, element("div", {}, pathLink(it.file, it.line))] },
    ],
  });
}

/** @param {Lists} lists @returns {Child} */
function notBuilt(lists) {
  return lists.add({
    rows: catalogue.files.filter((it) => it.tally?.not_built),
    empty: "Nothing is.",
    columns: [
      { title: "File", class: "main", cell: (it) => breakable(it.path) },
      { title: "Requirements", class: "number", cell: (it) => grouped(it.tally?.not_built ?? 0) },
    ],
  });
}

/** @param {Lists} lists @param {Parts["evidence"]} evidence @returns {Child} */
function faults(lists, evidence) {
  const list = lists.add({
    rows: evidence.faults,
    columns: [
      { title: "Kind", cell: (it) => it.kind },
      { title: "Place", class: "main", cell: (it) => breakable(it.place) },
      { title: "Fault", cell: (it) => it.fault },
    ],
  });
  return [note("These are faults of threadchart's analysis. Other requirements may be missing near them."), list];
}

/** @param {Lists} lists @param {Parts["evidence"]} evidence @param {number} limit @param {number} tooComplex @returns {Child} */
function complexity(lists, { functions }, limit, tooComplex) {
  const rows = functions.slice(0, Math.max(tooComplex, MOST_COMPLEX));
  const list = lists.add({
    rows,
    columns: [
      { title: "Function", class: "main", cell: ([name]) => element("code", {}, breakable(name)) },
      { title: "Place", cell: ([, at]) => placeLink(at) },
      { title: "Complexity", class: "number", cell: ([, , number]) => [number > limit && [tag("above the limit", "error"), " "], number] },
    ],
  });
  return [note(`The ${rows.length} most complex of ${counted(functions.length, "function")}.`, limit < Infinity && ` The limit is ${limit}.`), list];
}

/** @param {Lists} lists @param {Parts["evidence"]} evidence @returns {Child} */
function hashes(lists, evidence) {
  const differing = new Set(catalogue.revision?.differing);
  const list = lists.add({
    rows: catalogue.files.map(({ path }, file) => ({ path, hash: evidence.hashes[file] })),
    columns: [
      { title: "File", class: "main", cell: ({ path }) => [breakable(path), differing.has(path) && [" ", tag("not as committed", "warning")]] },
      { title: "XXH3-128", class: "tight", cell: ({ hash }) => element("span", { class: "place" }, hash) },
    ],
  });
  return [note(prose("Each hash is of the file's text in UTF-8, with LF line ends and no byte-order mark, as `xxh128sum` gives it."), isMeasured && " Every run was checked against these."), list];
}

/** @returns {Child} */
function signatures() {
  const fields = ["Prepared by", "Reviewed by"].flatMap((role) => [role, "Signature", "Date"]);
  return element("div", { class: "signatures" }, fields.map((it) => element("div", {}, it)));
}
