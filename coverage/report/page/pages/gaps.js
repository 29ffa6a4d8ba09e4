// What the analysis could not see.

import { catalogue } from "page/data.js";
import { element } from "page/dom.js";
import { pathLink } from "page/widgets/links.js";
import { table } from "page/widgets/table.js";
import { counted, grouped, note, prose } from "page/widgets/text.js";

/** @import { Child, Gap, Page } from "page/model.d.ts" */
/** @import { Column } from "page/widgets/table.js" */

/** @type {Column<Gap>[]} */
export const GAP_COLUMNS = [
  { title: "Kind", class: "tight", cell: (it) => it.kind, rank: (it) => it.kind },
  { title: "Reason", class: "main", cell: (it) => prose(it.reason) },
  { title: "Place", cell: (it) => pathLink(it.file, it.line), rank: (it) => it.file },
];

/** @returns {Page} */
export function gapsPage() {
  const content = [element("h1", {}, "Not analysed"), gapSummary(), catalogue.gaps.length > 0 && gapTable()];
  return { title: "Not analysed", section: "gaps", content };
}

/** @returns {Child} */
export function gapSummary() {
  const { gaps, files, resolved } = catalogue;
  const kinds = Array.from(new Set(gaps.map((it) => it.kind)), (kind) => `${grouped(gaps.filter((it) => it.kind === kind).length)} ${kind}`);
  return note(
    `${counted(files.length, "file")} read. The object is known for ${grouped(resolved[0])} of ${counted(resolved[1], "lock, channel and signal operation")}. `,
    gaps.length > 0 ? `Requirements may be missing where the analysis could not see, or had to assume: ${kinds.join(", ")}.` : "The analysis reported nothing that it could not see.",
  );
}

/** @param {number} [first] @returns {Child} */
export function gapTable(first) {
  return table({ rows: catalogue.gaps, first, words: first ? undefined : (it) => `${it.kind} ${it.reason} ${it.file}`, columns: GAP_COLUMNS });
}
