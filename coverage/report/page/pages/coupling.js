// Control and data coupling between packages and modules.

import { found, part, statusName } from "page/data.js";
import { element } from "page/dom.js";
import { link, objectLink, placeLink } from "page/widgets/links.js";
import { matrix } from "page/widgets/matrix.js";
import { badge } from "page/widgets/status.js";
import { table } from "page/widgets/table.js";
import { breakable, few, grouped, heading, kindLabel, note, section, tag } from "page/widgets/text.js";

/** @import { Child, Link, Page, Parts, Route, Site, StatusName } from "page/model.d.ts" */

/** @typedef {Parts["coupling"]} Coupling */

const REACH = { within: "within one thread", between: "between threads", either: "within or between threads" };

/** @param {Route} route @returns {Promise<Page>} */
export async function couplingPage({ id, query }) {
  const coupling = await part("coupling");
  if (id) return pairPage(coupling, +id, Number(query.get("to")));
  const content = [
    element("h1", {}, "Coupling"),
    note(
      "Between Java packages (or the classes of a single package) and Rust modules. Control: a function that one calls or starts in another. ",
      "Data: a channel, signal, field or collection through which one gives and another takes, within one thread or between threads.",
    ),
    coupling.pairs.length > 0 && section("Matrix", pairMatrix(coupling), note("Each cell has the links of control, and then those of data.")),
    section("Pairs", pairTable(coupling)),
  ];
  return { title: "Coupling", section: "coupling", content };
}

/** @param {Coupling} coupling @returns {Child} */
function pairMatrix({ components, pairs }) {
  // The busiest come first, so that the first window of a large matrix is not empty.
  const partners = components.map(() => 0);
  for (const component of pairs.flatMap(([from, to]) => [from, to])) partners[component] += 1;
  const coupled = partners.flatMap((count, it) => (count > 0 ? it : [])).sort((a, b) => partners[b] - partners[a]);
  const byEnds = new Map(pairs.map((it) => [`${it[0]} ${it[1]}`, it]));
  return matrix({
    corner: "From ↓ · To →",
    rows: coupled,
    columns: coupled,
    label: (it) => breakable(components[it]),
    cell: (from, to) => {
      const pair = byEnds.get(`${from} ${to}`);
      return pair ? link(`coupling/${from}`, `${pair[2]}/${pair[3]}`, { to }) : element("span", { class: "zero" }, "·");
    },
  });
}

/** @param {Coupling} coupling @returns {Child} */
function pairTable({ components, pairs }) {
  const count = (/** @type {string} */ title, /** @type {2 | 3} */ index) => ({
    title,
    class: "number",
    cell: (/** @type {number[]} */ it) => (it[index] > 0 ? link(`coupling/${it[0]}`, grouped(it[index]), { to: it[1] }) : element("span", { class: "zero" }, 0)),
    rank: (/** @type {number[]} */ it) => it[index],
  });
  return table({
    rows: pairs,
    empty: "No package or module calls another, or hands anything over.",
    words: ([from, to]) => `${components[from]} ${components[to]}`,
    columns: [
      { title: "From", class: "name", cell: ([from]) => breakable(components[from]), rank: ([from]) => from },
      { title: "To", class: "name", cell: ([from, to]) => (to === from ? "itself" : breakable(components[to])), rank: ([, to]) => to },
      count("Control", 2),
      count("Data", 3),
    ],
  });
}

/** @param {Coupling} coupling @param {number} from @param {number} to @returns {Promise<Page>} */
async function pairPage({ components }, from, to) {
  const title = `${found(components[from])} → ${found(components[to])}`;
  const links = (await part("links", from)).filter((it) => it.to === to);
  const hasStatus = links.some(({ givers }) => givers.some((it) => it[2] !== null));
  const name = (/** @type {Link} */ it) => [kindLabel(it.kind), " ", it.object === null ? breakable(it.name) : objectLink(it.object)];
  const data = table({
    rows: links.filter((it) => it.takers.length > 0),
    empty: "Nothing is handed over this way.",
    columns: [
      { title: "Through", class: "name", cell: name, rank: (it) => it.name },
      { title: "Threads", cell: (it) => REACH[it.threads], rank: (it) => it.threads },
      { title: "Given at", class: "name", cell: (it) => sites(it.givers) },
      { title: "Taken at", class: "name", cell: (it) => sites(it.takers) },
    ],
  });
  const control = table({
    rows: links.filter((it) => it.takers.length === 0),
    empty: "Nothing is called or started this way.",
    columns: [
      { title: "Function", class: "name", cell: name, rank: (it) => it.name },
      { title: "From", class: "name", cell: (it) => sites(it.givers) },
    ],
  });
  const meaning = "Each place has the status of the statement around it. That a statement ran does not show that this call was made, or this value passed.";
  const content = [heading("Coupling", breakable(title)), hasStatus && note(meaning), section("Data", data), section("Control", control)];
  return { title, section: "coupling", content };
}

/** @param {Site[]} all @returns {Child} */
function sites(all) {
  const line = (/** @type {Site} */ [at, code, status]) =>
    element("div", {}, element("code", {}, code), " ", placeLink(at), status !== null && [" ", standing(statusName(status))]);
  return few(all, (shown) => shown.map(line));
}

/** No tick, since a statement can run without this part of it. @param {StatusName} status @returns {Child} */
function standing(status) {
  return status === "covered" ? tag("its statement ran") : badge(status);
}
