// A table of requirements.

import { catalogue } from "page/data.js";
import { element } from "page/dom.js";
import { link, placeLink, placeRank } from "page/widgets/links.js";
import { STATUSES, badge, credited } from "page/widgets/status.js";
import { Table } from "page/widgets/table.js";
import { aside, kindLabel, note, prose, tag } from "page/widgets/text.js";

/** @import { Child } from "page/model.d.ts" */
/** @import { Listing } from "page/listing.js" */
/** @import { Column } from "page/widgets/table.js" */

/** The generated case that covers each requirement. */
export const caseFor = new Map(catalogue.cases.rows.flatMap((row, number) => row.covers.map((it) => [it, number])));

/** Its id, as a link. @param {Listing} listing @param {number} number @returns {HTMLElement} */
export function requirementLink(listing, number) {
  const { id } = listing.row(number);
  const made = link(`requirement/${id}`, id, { n: number });
  made.className = "place";
  return made;
}

/** @param {Listing} listing @returns {Column<number>[]} */
export function requirementColumns(listing) {
  return [
    {
      title: "Status",
      class: "tight",
      cell: (it) => badge(listing.status(it)),
      rank: (it) => STATUSES.indexOf(listing.status(it)),
    },
    {
      title: "Criterion",
      class: "tight",
      cell: (it) => [
        listing.criterion(it),
        listing.kind(it) !== listing.criterion(it) && [" ", kindLabel(listing.kind(it))],
        element("div", {}, requirementLink(listing, it)),
      ],
      rank: (it) => `${listing.criterion(it)} ${listing.kind(it)}`,
    },
    { title: "What a test must do", class: "main", cell: (it) => description(listing, it) },
    {
      title: "Place",
      class: "places",
      cell: (it) => {
        const to = listing.joint.get(it)?.to;
        return [placeLink(listing.from(it)), to && element("div", {}, "→\u00a0", placeLink(to))];
      },
      rank: (it) => placeRank(listing.from(it)),
    },
  ];
}

/** @param {Listing} listing @param {number} number @returns {Child} */
function description(listing, number) {
  const { text, reason, credit, unreached } = listing.row(number);
  const generated = caseFor.get(number);
  return [
    prose(text),
    listing.joint.get(number)?.conflict && [" ", tag("conflict", "warning")],
    unreached && !credit && [" ", tag("no entry reaches it")],
    reason && element("div", { class: "reason" }, element("b", {}, "Why: "), prose(reason)),
    credit && aside("Covered by ", credited(credit)),
    generated !== undefined && element("div", { class: "aside on-screen" }, link(`case/${generated}`, `Test case ${generated + 1} would cover it`)),
  ];
}

/** @param {Listing} listing @param {number[]} numbers @param {number} [first] @returns {Table<number>} */
export function requirementTable(listing, numbers, first) {
  return new Table({ columns: requirementColumns(listing), rows: numbers, first, isMain: !first, load: (rows) => listing.load(rows) });
}

/** A short list within another page, with what is open first. @param {Listing} listing @param {number[]} numbers @returns {Promise<Child>} */
export async function requirementList(listing, numbers) {
  if (numbers.length === 0) return note("There are none.");
  const isOpen = (/** @type {number} */ it) => Number(listing.status(it) === "open");
  const list = requirementTable(listing, numbers.toSorted((a, b) => isOpen(b) - isOpen(a)), 12);
  await list.ready;
  return list.element;
}
