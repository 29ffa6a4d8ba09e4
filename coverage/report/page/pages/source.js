// The list of files, the text of one, and the control flow of one function.

import { catalogue, found, hasPart, isMeasured, part, statusName } from "page/data.js";
import { button, element, fill } from "page/dom.js";
import { loadListing } from "page/listing.js";
import { codeLine } from "page/widgets/code.js";
import { decisionTable } from "page/widgets/decision.js";
import { figure } from "page/widgets/figure.js";
import { linesOf } from "page/widgets/highlight.js";
import { fileName, link, placeLink, remember } from "page/widgets/links.js";
import { requirementList } from "page/widgets/requirements.js";
import { STATUSES, badge, glyph, statusCounts, statusLabel, tallyColumns } from "page/widgets/status.js";
import { table } from "page/widgets/table.js";
import { aside, breakable, counted, facts, grouped, heading, note, prose, tag } from "page/widgets/text.js";

/** @import { Child, Page, Route, Source, StatusName, Tally } from "page/model.d.ts" */

/** A longer file is shown this many lines at a time. */
const WINDOW = 4000;
const NOTHING = { covered: 0, open: 0, justified: 0, infeasible: 0, unmeasured: 0, not_built: 0 };

/** @returns {Page} */
export function filesPage() {
  const all = catalogue.files.map((it, file) => ({ ...it, file, tally: it.tally ?? NOTHING }));
  const rows = all.filter((it) => it.tally !== NOTHING && hasPart("source", it.file));
  const label = (/** @type {string} */ path) => [path.includes("/") && aside(breakable(path.slice(0, path.lastIndexOf("/"))))];
  const list = table({
    rows,
    empty: "No file has a requirement.",
    words: (it) => it.path,
    columns: [
      { title: "File", class: "name", cell: (it) => [link(`source/${it.file}`, fileName(it.path)), label(it.path)], rank: (it) => it.path },
      ...tallyColumns((/** @type {{ file: number, path: string, tally: Tally, coverage: string | null }} */ it) => ({ file: it.file })),
    ],
  });
  const meaning = note(`${counted(rows.length, "file")} with requirements, over all criteria. An edge counts where it starts.`);
  return { title: "Source", section: "files", content: [element("h1", {}, "Source"), meaning, list] };
}

/** @param {Route} route @returns {Promise<Page>} */
export async function functionPage({ id }) {
  const { name, at, figure: drawn } = await part("function", id);
  const content = [heading("Function", breakable(name)), facts({ Source: placeLink(at) }), figure(drawn, "Control flow")];
  return { title: name, section: "files", content };
}

/** @param {Route} route @returns {Promise<Page>} */
export async function sourcePage({ id, query }) {
  const { path } = found(catalogue.files[+id]);
  const [source, listing] = await Promise.all([part("source", id), loadListing()]);
  const own = new Set(source.lines.flatMap((it) => it[2]));
  const isTables = query.has("decisions");
  const text = isTables ? undefined : new Text(+id, source, Number(query.get("line")));
  const tables = isTables && table({
    rows: source.decisions,
    columns: [{ title: "A dash is a condition that a short circuit skips. The boxed values of a condition are its pair.", cell: (it) => decisionTable(listing, it) }],
  });
  const content = [
    heading(path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : "Source", fileName(path)),
    facts({
      Requirements: own.size > 0 && statusCounts(Array.from(own, (it) => listing.status(it)), { file: id }),
      "MC/DC": !isTables && source.decisions.length > 0 && link(`source/${id}`, counted(source.decisions.length, "table"), { decisions: 1 }),
      Text: isTables && link(`source/${id}`, counted(linesOf(source).length, "line")),
    }),
    tables,
    text?.element,
  ];
  return { title: fileName(path), section: "files", content, target: await text?.choose(Number(query.get("line"))) };
}

/** The lines of a file, each of which can open to show its requirements. */
class Text {
  /** @param {number} file @param {Source} source @param {number} around */
  constructor(file, source, around) {
    this.file = file;
    this.source = source;
    this.entries = new Map(source.lines.map(([line, status, numbers]) => [line, { status: statusName(status), numbers }]));
    /** @type {Map<number, HTMLElement>} */
    this.rows = new Map();
    this.current = around || 0;

    const total = linesOf(source).length;
    const first = 1 + WINDOW * Math.floor((Math.min(Math.max(around || 1, 1), total) - 1) / WINDOW);
    const last = Math.min(total, first + WINDOW - 1);
    const remarks = this.remarks();
    const code = element("div", { class: "code" });
    for (let line = first; line <= last; line += 1) code.append(this.line(line), ...(remarks.get(line) ?? []));
    const onward = (/** @type {string} */ label, /** @type {number} */ line) => note(link(`source/${file}`, label, { line }));
    this.element = element(
      "div",
      {},
      this.entries.size > 0 && this.toolbar(),
      first > 1 && onward(`Lines before ${grouped(first)}`, first - 1),
      code,
      last < total && onward(`Lines after ${grouped(last)}`, last + 1),
    );
  }

  /** @returns {HTMLElement} */
  toolbar() {
    /** @type {StatusName[]} */
    const statuses = isMeasured ? ["covered", "partly", ...STATUSES.slice(1)] : STATUSES;
    const lacking = Array.from(this.entries).filter(([, it]) => ["open", "partly", "unmeasured"].includes(it.status)).map(([line]) => line);
    const go = async (/** @type {number | undefined} */ line) => {
      if (line === undefined) return;
      if (!this.rows.has(line)) return link(`source/${this.file}`, "", { line }).click();
      await this.toggle(this.current, false);
      remember("line", String(line));
      (await this.choose(line))?.scrollIntoView({ block: "center" });
    };
    const steps = element(
      "span",
      { class: "group" },
      button("Previous gap", () => go(lacking.findLast((it) => it < this.current) ?? lacking.at(-1))),
      button("Next gap", () => go(lacking.find((it) => it > this.current) ?? lacking[0])),
    );
    const key = element("span", {}, statuses.map((it) => [badge(it), " "]));
    return element("div", { class: "toolbar sticky" }, key, isMeasured && lacking.length > 0 && steps);
  }

  /** The findings and the gaps of the analysis, by their lines. @returns {Map<number, HTMLElement[]>} */
  remarks() {
    /** @type {Map<number, HTMLElement[]>} */
    const remarks = new Map();
    const add = (/** @type {number} */ line, /** @type {Child} */ content) =>
      remarks.set(line, [...(remarks.get(line) ?? []), element("div", { class: "remark" }, content)]);
    catalogue.findings.forEach(({ at, severity, rule, message }, number) => {
      if (at[0] === this.file) add(at[1], [tag(severity, severity), " ", link(`finding/${number}`, rule), " ", prose(message)]);
    });
    for (const { file, line, reason } of catalogue.gaps) {
      if (file === catalogue.files[this.file].path) add(line, [tag("not analysed"), " ", prose(reason)]);
    }
    return remarks;
  }

  /** @param {number} line @returns {HTMLElement} */
  line(line) {
    const entry = this.entries.get(line);
    const label = entry && `Line ${line}, ${statusLabel(entry.status)}: ${counted(entry.numbers.length, "requirement")}`;
    const mark = entry && button(glyph(entry.status), () => this.toggle(line), { "aria-expanded": "false", "aria-label": label });
    const row = codeLine(this.source, line, entry?.status, mark);
    this.rows.set(line, row);
    return row;
  }

  /** @param {number} line @returns {Promise<HTMLElement | undefined>} */
  async choose(line) {
    this.rows.get(this.current)?.classList.remove("chosen");
    this.current = line || 0;
    this.rows.get(line)?.classList.add("chosen");
    await this.toggle(line, true);
    return this.rows.get(line);
  }

  /** @param {number} line @param {boolean} [opens] @returns {Promise<void>} */
  async toggle(line, opens) {
    const [row, entry] = [this.rows.get(line), this.entries.get(line)];
    const mark = row?.querySelector("button");
    const isOpen = mark?.ariaExpanded === "true";
    if (!row || !entry || !mark || opens === isOpen) return;
    mark.ariaExpanded = String(!isOpen);
    if (isOpen) return row.nextElementSibling?.remove();

    const details = element("div", { class: "line-details" });
    row.after(details);
    const listing = await loadListing();
    const isHere = (/** @type {number | null} */ it) => it !== null && entry.numbers.includes(it);
    const decisions = this.source.decisions.filter(({ conditions }) => conditions.some((it) => isHere(it.requirement)));
    fill(details, await requirementList(listing, entry.numbers), decisions.map((it) => decisionTable(listing, it)));
  }
}
