// Mutants of the source: who noticed them, and what the assertions gave and cost.

import { found, part } from "page/data.js";
import { element } from "page/dom.js";
import { link, pathLink } from "page/widgets/links.js";
import { table } from "page/widgets/table.js";
import { aside, breakable, counted, facts, grouped, heading, note, prose, section, tag } from "page/widgets/text.js";

/** @import { Child, Page, Route } from "page/model.d.ts" */
/** @import { Assertion, Group, Mutant, Mutation, Sighting, Timing } from "page/mutation.d.ts" */
/** @import { Column } from "page/widgets/table.js" */
/** @import { Query } from "page/widgets/links.js" */

const FIRST_ROWS = 10;
/** @type {Record<string, string>} */
const TONES = { survived: "error", unreached: "warning" };
const percent = new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 1, roundingMode: "floor" });
const signed = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay: "always" });

/**
 * What each key of a list's address asks of a mutant.
 * @type {Record<string, (mutant: Mutant, wanted: string) => boolean>}
 */
const FILTERS = {
  status: (it, wanted) => wanted.split(",").includes(it.status),
  operator: (it, wanted) => it.operator === wanted,
  file: (it, wanted) => it.file === wanted,
  function: (it, wanted) => it.function === wanted,
  with: (it, wanted) => it.status !== "equivalent" && it.with_assertions?.observer === wanted,
  without: (it, wanted) => it.status !== "equivalent" && wanted.split(",").includes(it.without_assertions?.observer ?? ""),
  assertion: (it, wanted) => String(it.with_assertions?.assertion) === wanted,
  fired: (it, wanted) => [it.with_assertions?.assertion, ...(it.with_assertions?.later ?? [])].includes(+wanted),
};

/** @param {Route} route @returns {Promise<Page>} */
export async function mutantsPage({ id, query }) {
  const all = await part("mutation");
  if (id === "list") return listPage(all, query);
  if (id) return mutantPage(all, found(all.mutants.find((it) => it.id === id)));
  const survivors = all.mutants.filter((it) => it.status === "survived");
  const content = [
    heading(all.command.join(" "), "Mutants of the source"),
    !all.complete && element("p", { class: "notice" }, `The scores leave out ${counted(all.total.not_run, "mutant")} with no verdict yet.`),
    all.notes.map((it) => element("p", { class: "notice" }, prose(it))),
    element("div", { class: "cards" }, cards(all)),
    outside(all),
    section("Who noticed first", observers(all)),
    section("Assertions", assertions(all)),
    section("What the assertions cost", cost(all)),
    section("Functions with survivors and no assertion", unguarded(all)),
    section("By file", note("The striped part of a bar is what only the assertions kill."), groups(all.files, "File", (it) => ({ file: it.name }))),
    section("By operator", groups(all.operators, "Operator", (it) => ({ operator: it.name }), all.legend), notOffered(all)),
    section("Survivors", mutantTable(all, survivors, FIRST_ROWS)),
    all.gaps.length > 0 && section("Not mutated", gaps(all)),
  ];
  return { title: "Mutants", section: "mutants", content };
}

/** @param {Mutation} all @param {URLSearchParams} query @returns {Page} */
function listPage(all, query) {
  const asked = [...query].filter(([key]) => Object.hasOwn(FILTERS, key));
  const rows = all.mutants.filter((it) => asked.every(([key, wanted]) => FILTERS[key](it, wanted)));
  /** @type {(pair: [string, string]) => string} */
  const words = ([key, wanted]) => {
    const assertion = ["assertion", "fired"].includes(key) && all.assertions[+wanted];
    if (assertion) return `${key === "fired" ? "" : "first "}noticed by the assertion at ${assertion.file}:${assertion.line}`;
    return `${key.startsWith("with") ? `${key} assertions` : key}: ${wanted.replaceAll(",", ", ")}`;
  };
  const title = counted(rows.length, "mutant");
  return { title, section: "mutants", content: [heading(asked.map(words).join("; ") || "All", title), mutantTable(all, rows)] };
}

/** @param {Mutation} all @param {Mutant} mutant @returns {Page} */
function mutantPage(all, mutant) {
  const isLive = mutant.status in TONES;
  const content = [
    heading(`Mutant ${mutant.id}`, prose(mutant.change)),
    facts({
      Status: status(mutant),
      Place: pathLink(mutant.file, mutant.line),
      Function: element("code", {}, mutant.function),
      Operator: list(mutant.operator, { operator: mutant.operator }),
      "With assertions": sighting(all, mutant.with_assertions),
      "Without assertions": sighting(all, mutant.without_assertions),
      Reason: mutant.reason,
    }),
    diff(mutant.diff.split("\n").slice(0, -1), 2),
    note(prose("`git apply` and `patch -p1` take this diff."), isLive && prose(` If it changes nothing, add \`--session DIR --mark-equivalent ${mutant.id}\` to the command.`)),
  ];
  return { title: mutant.id, section: "mutants", content };
}

/** @param {Child} label @param {Query} query @returns {Child} */
function list(label, query) {
  return link("mutants/list", label, query);
}

/** @param {number} count @param {Query} query @returns {Child} */
function tally(count, query) {
  return count > 0 ? list(grouped(count), query) : element("span", { class: "zero" }, 0);
}

/** @param {number | null} score @returns {string} */
function shown(score) {
  return score === null ? "–" : percent.format(score);
}

/** @param {Mutation} all @returns {Child} */
function cards({ total, score, score_without_assertions }) {
  /** @type {(figure: string, words: string, query: Query) => Child} */
  const card = (figure, words, query) => list([element("b", {}, figure), ` ${words}`], query);
  const killable = grouped(total.generated - total.equivalent);
  return [
    card(shown(score), `with assertions: ${grouped(total.killed)} of ${killable} killed`, { status: "killed" }),
    card(shown(score_without_assertions), `without: ${grouped(total.killed_without_assertions)} of ${killable} killed`, { without: "oracle,runtime-error,timeout" }),
    card(grouped(total.killed - total.killed_without_assertions), "killed only with assertions", { status: "killed", without: "survived" }),
    card(grouped(total.live - total.unreached), "survived", { status: "survived" }),
    card(grouped(total.unreached), "reached by no test", { status: "unreached" }),
  ];
}

/** @param {Mutation} all @returns {Child} */
function outside({ total, mutants }) {
  /** @type {[number, string, string][]} */
  const kinds = [
    [total.equivalent, "marked equivalent", "equivalent"],
    [total.not_compiled, "did not compile", "not-compiled"],
    [total.not_built, "not built", "not-built"],
  ];
  const parts = kinds.filter(([count]) => count > 0).map(([count, words, status], index) => [index ? ", " : " Outside the scores: ", list(`${grouped(count)} ${words}`, { status })]);
  return note(list(counted(mutants.length, "mutant"), {}), " in all.", parts, parts.length > 0 && ".");
}

/** @param {Mutation} all @returns {Child} */
function observers(all) {
  const rows = all.observers.filter((it) => it.with_assertions + it.without_assertions > 0);
  const made = table({
    rows,
    empty: "No mutant was judged.",
    columns: [
      { title: "First observer", cell: (it) => it.label },
      { title: "With assertions", class: "number", cell: (it) => tally(it.with_assertions, { with: it.observer }) },
      { title: "Without", class: "number", cell: (it) => tally(it.without_assertions, { without: it.observer }) },
    ],
  });
  return element("div", { class: "narrow" }, made);
}

/** @param {Assertion} assertion @returns {Child} */
function worth({ only, first, fired, checks, expected }) {
  if (only > 0) return tag("earns its keep", "good");
  if (first > 0) return tag("notices sooner");
  if (fired > 0) return tag("fires after another");
  if (expected) return tag("fired on purpose by a test");
  return tag(checks > 0 ? "never fires" : "never evaluated", "warning");
}

/** @param {Mutation} all @returns {Child} */
function assertions(all) {
  const rows = all.assertions.map((it, number) => ({ ...it, number })).sort((a, b) => b.only - a.only || b.first - a.first);
  const made = table({
    rows,
    first: FIRST_ROWS,
    empty: "The production code has no assertion, so the two scores are the same.",
    columns: [
      { title: "Assertion", class: "name", cell: (it) => [element("code", {}, it.text), it.side_effect && aside("Evaluated even when off: ", prose(it.side_effect))] },
      { title: "Place", cell: (it) => [pathLink(it.file, it.line), aside(breakable(it.function))], rank: (it) => it.number },
      { title: "Worth", class: "tight", cell: worth },
      { title: "Only", class: "number", cell: (it) => tally(it.only, { assertion: it.number, without: "survived" }), rank: (it) => it.only },
      { title: "First", class: "number", cell: (it) => tally(it.first, { assertion: it.number }), rank: (it) => it.first },
      { title: "Fired", class: "number", cell: (it) => tally(it.fired, { fired: it.number }), rank: (it) => it.fired },
      { title: "Checks", class: "number", cell: (it) => grouped(it.checks), rank: (it) => it.checks },
    ],
  });
  return [rows.length > 0 && note("Fired: for how many mutants. First: those that it noticed before anything else did. Only: those of them that the tests miss without assertions. Checks: how often the tests evaluate it."), made];
}

/** @param {Mutation} all @returns {Child} */
function cost(all) {
  const checks = all.assertions.reduce((sum, it) => sum + it.checks, 0);
  if (!all.cost) return note(prose(checks > 0 ? "They were not timed; `--cost 5` does that." : "The tests evaluate no assertion."));
  /** @type {(Timing & { name: string })[]} */
  const rows = [{ name: "Elapsed", ...all.cost.elapsed }, ...(all.cost.cpu ? [{ name: "CPU", ...all.cost.cpu }] : [])];
  const time = (/** @type {number} */ seconds) => `${grouped(Math.round(seconds * 1e4) / 10)} ms`;
  /** @type {(timing: Timing) => Child} */
  const range = ({ overhead_percent: { least, most } }) => [`${signed.format(least)}% to ${signed.format(most)}%`, least <= 0 && aside("within the noise")];
  const made = table({
    rows,
    columns: [
      { title: "Time", cell: (it) => it.name },
      { title: "Without", class: "number", cell: (it) => time(it.seconds_without.median) },
      { title: "With", class: "number", cell: (it) => time(it.seconds_with.median) },
      { title: "Overhead", class: "number", cell: (it) => element("b", {}, `${signed.format(it.overhead_percent.median)}%`) },
      { title: "Range", class: "number", cell: range },
    ],
  });
  const method = `One run of the tests makes ${counted(checks, "check")}. The figures are medians of ${counted(all.cost.repetitions, "alternating repetition")}, after a warm-up.`;
  return [note(method), element("div", { class: "narrow" }, made)];
}

/** @param {Mutation} all @returns {Child} */
function unguarded(all) {
  const made = table({
    rows: all.unguarded,
    first: FIRST_ROWS,
    empty: "There are none.",
    columns: [
      { title: "Function", class: "name", cell: (it) => element("code", {}, breakable(it.function)) },
      { title: "Place", cell: (it) => pathLink(it.file, it.line) },
      { title: "Survivors", class: "number", cell: (it) => tally(it.survivors, { file: it.file, function: it.function, status: "survived" }) },
    ],
  });
  return element("div", { class: "narrow" }, made);
}

/** @param {Group[]} rows @param {string} title @param {(row: Group) => Query} queryOf @param {Record<string, string>} [legend] @returns {Child} */
function groups(rows, title, queryOf, legend) {
  /** @type {(it: Group) => Child} */
  const meter = (it) => {
    const shares = { covered: it.killed_without_assertions, justified: it.killed - it.killed_without_assertions, missed: it.live };
    const parts = Object.entries(shares).map(([name, count]) => element("span", { class: name, style: `flex-grow: ${count}` }));
    return element("span", { class: "meter" }, element("span", { class: "bar", "aria-hidden": "true" }, parts), shown(it.score));
  };
  /** @type {(title: string, count: (it: Group) => number, query: Query) => Column<Group>} */
  const column = (title, count, query) => ({ title, class: "number", cell: (it) => tally(count(it), { ...queryOf(it), ...query }), rank: count });
  return table({
    rows: rows.filter((it) => it.generated > 0),
    empty: "No mutant was judged.",
    columns: [
      { title, class: "name", cell: (it) => [list(breakable(it.name), queryOf(it)), legend && aside(prose(legend[it.name]))], rank: (it) => it.name },
      { title: "Score", cell: meter, rank: (it) => it.score ?? 1 },
      { title: "Without assertions", class: "number", cell: (it) => shown(it.score_without_assertions), rank: (it) => it.score_without_assertions ?? 1 },
      column("Killed", (it) => it.killed, { status: "killed" }),
      column("Only with assertions", (it) => it.killed - it.killed_without_assertions, { status: "killed", without: "survived" }),
      column("Live", (it) => it.live, { status: "survived,unreached" }),
      column("Equivalent", (it) => it.equivalent, { status: "equivalent" }),
    ],
  });
}

/** @param {Mutation} all @param {Mutant[]} rows @param {number} [first] @returns {Child} */
function mutantTable(all, rows, first) {
  /** @type {(it: Mutant) => Child} */
  const change = (it) => [link(`mutants/${it.id}`, prose(it.change)), diff(it.diff.split("\n").slice(2).filter((line) => /^[-+]/.test(line)).map((line) => `${line[0]} ${line.slice(1).trim()}`), 0)];
  /** @type {Column<Mutant>[]} */
  const columns = [
    { title: "Change", class: "main", cell: change },
    { title: "Place", cell: (it) => [pathLink(it.file, it.line), aside(breakable(it.function))] },
    { title: "Operator", class: "tight", cell: (it) => it.operator, rank: (it) => it.operator },
    { title: "Status", cell: (it) => [status(it), it.status === "killed" ? aside(sighting(all, it.with_assertions)) : it.reason && aside(prose(it.reason))], rank: (it) => it.status },
  ];
  return table({ rows, first, empty: "There are none.", columns, words: (it) => `${it.id} ${it.change} ${it.file} ${it.function} ${it.operator}` });
}

/** @param {Mutant} mutant @returns {Child} */
function status(mutant) {
  return tag(mutant.status.replace("-", " "), TONES[mutant.status]);
}

/** @param {Mutation} all @param {Sighting | null} seen @returns {Child} */
function sighting(all, seen) {
  if (!seen) return null;
  const assertion = seen.assertion !== undefined && all.assertions[seen.assertion];
  return [
    all.observers.find((it) => it.observer === seen.observer)?.label,
    assertion && [" at ", pathLink(assertion.file, assertion.line)],
    seen.test && [" in ", breakable(seen.test)],
    seen.steered && ", under steering",
    seen.detail && aside(prose(seen.detail)),
  ];
}

/** @param {string[]} lines @param {number} headings How many of them name the file. @returns {Child} */
function diff(lines, headings) {
  /** @type {Record<string, string>} */
  const kinds = { "-": "removed", "+": "added" };
  return element("pre", { class: "diff" }, lines.map((line, index) => element("span", { class: index >= headings && kinds[line[0]] }, `${line}\n`)));
}

/** @param {Mutation} all @returns {Child} */
function notOffered(all) {
  const reasons = Object.entries(all.not_offered).map(([names, reason]) => aside(`${names}: ${reason}.`));
  return element("details", { class: "note" }, element("summary", {}, "Operators that are not offered"), reasons);
}

/** @param {Mutation} all @returns {Child} */
function gaps(all) {
  return table({
    rows: all.gaps,
    first: FIRST_ROWS,
    columns: [
      { title: "Reason", class: "main", cell: (it) => prose(it.reason) },
      { title: "Place", cell: (it) => pathLink(it.file, it.line) },
    ],
  });
}
