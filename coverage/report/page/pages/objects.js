// The list of shared objects, and the page of one.

import { catalogue, expanded, found, objects, part } from "page/data.js";
import { element } from "page/dom.js";
import { HAND_OVERS, loadListing } from "page/listing.js";
import { link, objectLink, placeLink, placeRank, threadLinks } from "page/widgets/links.js";
import { matrix } from "page/widgets/matrix.js";
import { requirementList } from "page/widgets/requirements.js";
import { STATUSES, badge, glyph, statusCounts } from "page/widgets/status.js";
import { table } from "page/widgets/table.js";
import { aside, breakable, counted, facts, grouped, heading, kindLabel, note, prose, section, tag } from "page/widgets/text.js";
import { views } from "page/widgets/views.js";

/** @import { Child, Page, Route, SharedObject, Use } from "page/model.d.ts" */
/** @import { Listing } from "page/listing.js" */

/** The usages that give and take, the matrix's title, and its corner. */
const PAIRINGS = [
  { gives: "send", takes: "receive", title: "Senders against receivers", corner: "Sender ↓ · Receiver →" },
  { gives: "acquire", takes: "acquire", title: "Critical sections, one after another", corner: "First ↓ · Next →" },
  { gives: "signal", takes: "wait", title: "Signals against waits", corner: "Signal ↓ · Wait →" },
  { gives: "write", takes: "read", title: "Writers against readers", corner: "Writer ↓ · Reader →" },
];

/** @returns {Page} */
export function objectsPage() {
  const list = table({
    rows: catalogue.objects,
    empty: "The threads share nothing.",
    words: (it) => `${it.name} ${it.otherNames} ${it.kind} ${it.traits} ${catalogue.files[it.created[0]].path}`,
    columns: [
      {
        title: "Object",
        class: "name",
        cell: (it) => [objectLink(it.id), it.warning && [" ", tag(it.warning, "warning")], it.otherNames && aside("also ", breakable(it.otherNames))],
        rank: (it) => it.name.toLowerCase(),
      },
      { title: "Kind", cell: (it) => [kindLabel(it.kind), aside(traitsOf(it))], rank: (it) => it.kind },
      { title: "Threads", class: "number", cell: (it) => grouped(it.threads), rank: (it) => it.threads },
      { title: "Places", class: "number", cell: (it) => grouped(it.places), rank: (it) => it.places },
      { title: "Made at", cell: (it) => placeLink(it.created), rank: (it) => placeRank(it.created) },
    ],
  });
  const left = catalogue.unshared > 0 && note(`Not shown: ${grouped(catalogue.unshared)} kept within one thread.`);
  return { title: "Objects", section: "objects", content: [element("h1", {}, "Shared objects"), left, list] };
}

/** @param {Route} route @returns {Promise<Page>} */
export async function objectPage({ id, query }) {
  const object = found(objects.get(+id));
  const [sheet, listing] = await Promise.all([part("object", id), loadListing()]);
  const own = await listing.select(new URLSearchParams({ object: id }));
  const drawings = views(sheet, query, "lanes");
  const content = [
    heading("Shared object", breakable(object.name)),
    object.warning && element("p", { class: "notice" }, `${object.kind}: ${object.warning}.`),
    facts({
      Kind: kindLabel(object.kind),
      Details: traitsOf(object),
      "Also called": object.otherNames,
      "Made at": placeLink(object.created),
      Requirements: own.length > 0 && statusCounts(own.map((it) => listing.status(it)), { object: id }),
    }),
    pairings(listing, object, sheet.uses, own),
    drawings && section("Drawings", drawings),
    section("Places that use it", useTable(sheet.uses)),
    own.length > 0 && section(link("requirements", "Requirements", { object: id }), await requirementList(listing, own)),
  ];
  return { title: object.name, section: "objects", content };
}

/** @param {SharedObject} object @returns {string} */
function traitsOf({ traits, contexts }) {
  return [traits, contexts > 1 && `in ${counted(contexts, "context")}`].filter(Boolean).join(", ");
}

/** @param {Listing} listing @param {SharedObject} object @param {Use[]} uses @param {number[]} own @returns {Child} */
function pairings(listing, object, uses, own) {
  const criterion = object.synchronises ? HAND_OVERS : "all-comm-uses";
  const isListed = catalogue.summary.some((it) => it.name === criterion);
  /** @type {Map<string, number[]>} */
  const cells = new Map();
  for (const number of own.filter((it) => listing.criterion(it) === criterion)) {
    const key = `${listing.from(number)} ${listing.joint.get(number)?.to}`;
    cells.set(key, [...(cells.get(key) ?? []), number]);
  }
  const cell = (/** @type {Use} */ from, /** @type {Use} */ to) =>
    cells.get(`${from.at} ${to.at}`)?.map((it) => link(`requirement/${it}`, glyph(listing.status(it)))) ??
    element("span", { class: "zero", title: "no requirement" }, "·");
  const label = (/** @type {Use} */ use) => [
    element("code", {}, breakable(use.function)),
    " ",
    placeLink(use.at),
    aside(threadsAt(use)),
  ];
  return PAIRINGS.map(({ gives, takes, title, corner }) => {
    const rows = uses.filter((it) => it.usage === gives);
    const columns = takes === gives ? rows : uses.filter((it) => it.usage === takes);
    if (rows.length === 0 || columns.length === 0) return null;
    if (!isListed) return section(title, note(prose(`These pairs are the requirements of \`${criterion}\`, which is not among this report's criteria.`)));
    const key = note(
      STATUSES.map((it) => [badge(it), " "]),
      "A dot is a pair with no requirement, as when one thread stands at both ends.",
    );
    return section(title, matrix({ corner, rows, columns, label, cell }), key);
  });
}

/** @param {Use} use @returns {Child} */
function threadsAt({ threads }) {
  return threadLinks(expanded(threads).map((it) => catalogue.threads[it].id));
}

/** @param {Use[]} uses @returns {Child} */
function useTable(uses) {
  return table({
    rows: uses,
    first: 20,
    empty: "Nothing uses it.",
    columns: [
      { title: "Use", cell: (it) => it.usage, rank: (it) => it.usage },
      { title: "Code", class: "name", cell: (it) => [element("code", {}, it.code), aside("in ", breakable(it.function))] },
      { title: "Threads", class: "name", cell: threadsAt },
      { title: "Place", cell: (it) => placeLink(it.at), rank: (it) => placeRank(it.at) },
    ],
  });
}
