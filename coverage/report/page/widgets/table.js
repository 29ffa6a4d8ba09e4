// A table that sorts, searches, and shows a long list a piece at a time.

import { button, element, fill } from "page/dom.js";
import { parseAddress, remember } from "page/widgets/links.js";
import { grouped, note } from "page/widgets/text.js";

/** @import { Child } from "page/model.d.ts" */

/**
 * @template T
 * @typedef {object} Column
 * @property {Child} title
 * @property {(row: T) => Child} cell
 * @property {(row: T) => number | string} [rank] Makes it sortable.
 * @property {string} [class]
 */

/**
 * @template T
 * @typedef {object} Layout
 * @property {Column<T>[]} columns
 * @property {T[]} rows
 * @property {Child} [empty] Stands in place of a table with no rows.
 * @property {number} [first] How many rows to begin with.
 * @property {(row: T) => string} [words] Makes it searchable.
 * @property {boolean} [isMain] Its order is kept in the address, as a searchable one's is.
 * @property {(rows: T[]) => Promise<void>} [load] Fetches what the cells of these rows need.
 */

const FIRST_ROWS = 50;
const MORE_ROWS = 200;
/** A list this short is read faster than it is searched. */
const SHORT = 8;

/** @template T @param {Layout<T>} layout @returns {Child} */
export function table(layout) {
  return layout.rows.length === 0 && layout.empty ? note(layout.empty) : new Table(layout).element;
}

/** @template T */
export class Table {
  /** @param {Layout<T>} layout */
  constructor(layout) {
    this.layout = layout;
    this.rows = layout.rows;
    /** @type {{ column: Column<T>, sign: number } | undefined} */
    this.order = undefined;
    /** @type {T[]} */
    this.matches = [];
    this.turn = 0;
    this.body = element("tbody");
    this.footer = element("div", { class: "footer" });
    this.headers = layout.columns.map((column) => {
      const label = column.rank ? button(column.title, () => this.sortBy(column)) : column.title;
      return element("th", { scope: "col", class: column.class }, label);
    });
    this.search = layout.words && layout.rows.length > SHORT ? this.searchBox() : undefined;
    const whole = element("table", {}, element("thead", {}, element("tr", {}, this.headers)), this.body);
    this.element = element("div", { class: "table" }, this.search, element("div", { class: "wide" }, whole), this.footer);
    this.keepsOrder = Boolean(layout.words || layout.isMain);
    const kept = this.keepsOrder ? Number(parseAddress(location.hash).route.query.get("sort")) : 0;
    if (layout.columns[Math.abs(kept) - 1]?.rank) this.setOrder(layout.columns[Math.abs(kept) - 1], Math.sign(kept));
    this.ready = this.replace(layout.rows);
  }

  /** @returns {HTMLInputElement} */
  searchBox() {
    const input = () => {
      remember("words", box.value);
      this.replace(this.rows);
    };
    const value = parseAddress(location.hash).route.query.get("words");
    const box = element("input", { type: "search", placeholder: "Search", "aria-label": "Search this list", value, input });
    return box;
  }

  /** @param {Column<T>} column */
  sortBy(column) {
    const first = column.class === "number" ? -1 : 1;
    const sign = this.order?.column === column ? -this.order.sign : first;
    this.setOrder(column, sign);
    if (this.keepsOrder) remember("sort", String(sign * (this.layout.columns.indexOf(column) + 1)));
    this.replace(this.rows);
  }

  /** @param {Column<T>} column @param {number} sign */
  setOrder(column, sign) {
    this.order = { column, sign };
    const direction = sign > 0 ? "ascending" : "descending";
    this.headers.forEach((it, index) => (it.ariaSort = this.layout.columns[index] === column ? direction : null));
  }

  /** @param {T[]} rows @returns {Promise<void>} */
  replace(rows) {
    this.rows = rows;
    const words = this.search?.value.toLowerCase().split(/\s+/) ?? [];
    const textOf = this.search && this.layout.words;
    this.matches = textOf ? rows.filter((row) => words.every((it) => textOf(row).toLowerCase().includes(it))) : rows;
    const rank = this.order?.column.rank;
    if (rank && this.order) {
      const { sign } = this.order;
      const ranked = this.matches.map((row) => ({ row, key: rank(row) }));
      ranked.sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)));
      this.matches = ranked.map((it) => it.row);
    }
    return this.show(0, this.layout.first ?? FIRST_ROWS);
  }

  /** Keeps the rows before `start`, and adds those up to `end`. @param {number} start @param {number} end @returns {Promise<void>} */
  async show(start, end) {
    const turn = (this.turn += 1);
    const added = this.matches.slice(start, end);
    if (this.layout.load) await this.layout.load(added);
    if (turn !== this.turn) return;

    if (start === 0) fill(this.body);
    for (const row of added) {
      this.body.append(element("tr", {}, this.layout.columns.map((it) => element("td", { class: it.class }, it.cell(row)))));
    }
    const total = this.matches.length;
    const showMore = async () => {
      await this.show(end, end + MORE_ROWS);
      this.body.rows[end]?.querySelector("a")?.focus({ preventScroll: true });
    };
    const cut = end < total && [`The first ${grouped(end)} of ${grouped(total)}. `, button("Show more", showMore)];
    fill(this.footer, total === 0 ? "Nothing matches." : cut);
  }
}
