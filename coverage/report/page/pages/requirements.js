// All requirements, to search, filter and sort.

import { catalogue, objects, threads } from "page/data.js";
import { button, element, fill } from "page/dom.js";
import { loadListing } from "page/listing.js";
import { fileName, remember } from "page/widgets/links.js";
import { requirementTable } from "page/widgets/requirements.js";
import { STATUSES, badge } from "page/widgets/status.js";
import { counted, grouped } from "page/widgets/text.js";

/** @import { Child, Page, Route } from "page/model.d.ts" */

/** The filters that only links set. @type {Record<string, (value: number) => string>} */
const LINKED = {
  thread: (it) => `Thread: ${threads.get(it)?.name}`,
  peer: (it) => `With: ${threads.get(it)?.name}`,
  object: (it) => `Object: ${objects.get(it)?.name}`,
  file: (it) => `File: ${fileName(catalogue.files[it]?.path ?? "")}`,
  test: (it) => `Covered by: ${catalogue.tests[it]}`,
};

/** @param {Route} route @returns {Promise<Page>} */
export async function requirementsPage({ query }) {
  const listing = await loadListing();
  const list = requirementTable(listing, []);
  const total = element("output", { class: "note" });
  const chips = element("span", { class: "chips" });
  const boxes = STATUSES.map((status) => {
    const checked = query.get("status")?.split(",").includes(status);
    return { status, input: element("input", { type: "checkbox", checked, change: chooseStatuses }), count: element("span") };
  });
  let turn = 0;

  /** @param {string} name @param {string} value */
  function set(name, value) {
    query.set(name, value);
    remember(name, value);
    update();
  }

  function chooseStatuses() {
    set("status", boxes.flatMap((it) => (it.input.checked ? it.status : [])).join());
  }

  async function update() {
    const own = (turn += 1);
    total.ariaBusy = "true";
    // Each status is counted as if none were chosen.
    const others = await listing.select(new URLSearchParams(Array.from(query).filter(([name]) => name !== "status")));
    if (own !== turn) return;
    for (const { status, count } of boxes) fill(count, grouped(others.filter((it) => listing.status(it) === status).length));
    const chosen = query.get("status") ? query.get("status")?.split(",") : undefined;
    const matches = chosen ? others.filter((it) => chosen.includes(listing.status(it))) : others;
    fill(chips, Object.entries(LINKED).map(([name, label]) => query.get(name) && chip(name, label(Number(query.get(name))))));
    await list.replace(matches);
    if (own !== turn) return;
    fill(total, `${counted(matches.length, "requirement")}, of ${grouped(listing.all.length)}`);
    total.ariaBusy = "false";
  }

  /** @param {string} name @param {string} label @returns {Child} */
  function chip(name, label) {
    const remove = () => {
      if (name === "thread") set("peer", "");
      set(name, "");
      search.focus();
    };
    return button([label, " ✕"], remove, { "aria-label": `Remove the filter ${label}` });
  }

  /** @param {string} name @param {string} all @param {string[]} values @returns {Child} */
  function menu(name, all, values) {
    const options = Array.from(new Set(values), (it) => element("option", { selected: it === query.get(name) }, it));
    const made = element("select", { "aria-label": name, change: () => set(name, made.value) }, element("option", { value: "" }, all), options);
    return made;
  }

  const search = element("input", {
    type: "search",
    placeholder: "Search code, threads, files, reasons and ids",
    "aria-label": "Search the requirements",
    value: query.get("words"),
    input: () => set("words", search.value),
  });
  const { sorts, joint } = listing.index;
  const kinds = [...sorts.map((it) => it[1]), ...(joint.some((it) => it.conflict) ? ["conflict"] : [])];
  const labels = boxes.map(({ status, input, count }) => element("label", {}, input, badge(status), count));
  await update();
  const content = [
    element("h1", {}, "Requirements"),
    element("div", { class: "filters" }, search, menu("criterion", "All criteria", sorts.map((it) => it[0])), menu("kind", "All kinds", kinds), chips),
    element("div", { class: "filters", role: "group", "aria-label": "Statuses" }, labels, total),
    list.element,
  ];
  return { title: "Requirements", section: "requirements", content };
}
