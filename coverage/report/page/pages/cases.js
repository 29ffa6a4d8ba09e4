// The generated test cases.

import { catalogue, found, part } from "page/data.js";
import { element } from "page/dom.js";
import { loadListing } from "page/listing.js";
import { figure } from "page/widgets/figure.js";
import { link, pathLink } from "page/widgets/links.js";
import { requirementLink, requirementList } from "page/widgets/requirements.js";
import { table } from "page/widgets/table.js";
import { aside, breakable, counted, facts, grouped, heading, note, prose, section } from "page/widgets/text.js";

/** @import { Case, Child, Page, Route } from "page/model.d.ts" */

/** @returns {Page} */
export function casesPage() {
  const { open, sought, rows } = catalogue.cases;
  const covered = new Set(rows.flatMap((it) => it.covers)).size;
  const sentences = [
    open === 0 && "No hand-over is open, so no case was generated.",
    sought > 0 && `${counted(rows.length, "case")} would cover ${grouped(covered)} of the ${counted(open, "open hand-over")}.`,
    sought < open && `To keep this report quick to write, no case was sought for ${counted(open - sought, "hand-over")}: \`--cases N\` seeks them for N, and \`--thread\` or \`--object\` chooses which.`,
  ];
  const list = table({
    rows: rows.map((it, number) => ({ ...it, number })),
    columns: [
      { title: "Case", class: "tight", cell: (it) => link(`case/${it.number}`, `Test case ${it.number + 1}`), rank: (it) => it.number },
      { title: "Runs", class: "name", cell: programOf },
      { title: "Steps", class: "number", cell: (it) => grouped(it.steps), rank: (it) => it.steps },
      { title: "Hand-overs", class: "number", cell: (it) => grouped(it.covers.length), rank: (it) => it.covers.length },
    ],
  });
  const content = [element("h1", {}, "Test cases"), note(prose(sentences.filter(Boolean).join(" "))), rows.length > 0 && list];
  return { title: "Test cases", section: "cases", content };
}

/** @param {Route} route @returns {Promise<Page>} */
export async function casePage({ id }) {
  const row = found(catalogue.cases.rows[+id]);
  const [sheet, listing] = await Promise.all([part("case", id), loadListing()]);
  await listing.load(row.covers);
  const steps = table({
    rows: sheet.steps.map((it, index) => ({ ...it, index })),
    columns: [
      { title: "Step", class: "number", cell: (it) => it.index + 1 },
      { title: "Thread", cell: (it) => breakable(it.thread) },
      { title: "Action", class: "main", cell: (it) => [prose(it.action), it.reliance && aside(it.reliance)] },
      { title: "Place", cell: (it) => it.place && pathLink(...it.place) },
      { title: "Covers", cell: ({ covers }) => covers.map((it) => element("div", {}, requirementLink(listing, it))) },
    ],
  });
  const title = `Test case ${+id + 1}`;
  const reliances = row.reliances.map(([meaning, count]) => element("div", {}, `${counted(count, "step")}: ${meaning}`));
  const content = [
    heading("Generated from the statechart, and not run", title),
    facts({ Runs: programOf(row), "Taken for granted": reliances.length > 0 && reliances }),
    section("Sequence", figure(sheet.figure, "Sequence diagram")),
    section("It would cover", await requirementList(listing, row.covers)),
    section("Steps", steps),
  ];
  return { title, section: "cases", content };
}

/** @param {Case} row @returns {Child} */
function programOf({ program }) {
  return program === null ? "direct calls" : element("code", {}, breakable(program));
}
