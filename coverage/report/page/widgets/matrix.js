// A grid of one list against another, shown a window at a time.

import { button, element, fill } from "page/dom.js";

/** @import { Child } from "page/model.d.ts" */

const WINDOW = 24;
/** More columns than this are headed by numbers. */
const NAMED_COLUMNS = 5;

/**
 * @template T
 * @param {object} layout
 * @param {string} layout.corner
 * @param {T[]} layout.rows
 * @param {T[]} layout.columns The same array as `rows` makes it square, and then the rows explain the numbers.
 * @param {(item: T) => Child} layout.label
 * @param {(row: T, column: T) => Child} layout.cell
 * @returns {HTMLElement}
 */
export function matrix({ corner, rows, columns, label, cell }) {
  const isNumbered = columns.length > NAMED_COLUMNS;
  const isSquare = rows === columns;
  const start = { Rows: 0, Columns: 0 };
  const grid = element("div");

  function show() {
    const shownColumns = columns.slice(start.Columns, start.Columns + WINDOW);
    const heads = shownColumns.map((it, index) => element("th", { scope: "col" }, isNumbered ? start.Columns + index + 1 : label(it)));
    const lines = rows.slice(start.Rows, start.Rows + WINDOW).map((row, index) => {
      const number = isNumbered && isSquare && element("span", { class: "ordinal" }, start.Rows + index + 1);
      const head = element("th", { scope: "row" }, element("div", {}, number, element("div", {}, label(row))));
      return element("tr", {}, head, shownColumns.map((column) => element("td", {}, cell(row, column))));
    });
    const head = element("thead", {}, element("tr", {}, element("th", {}, corner), heads));
    const needsKey = isNumbered && !(isSquare && start.Rows === start.Columns);
    const key = needsKey && element("ol", { class: "key", start: start.Columns + 1 }, shownColumns.map((it) => element("li", {}, label(it))));
    fill(grid, element("div", { class: "wide" }, element("table", { class: "matrix" }, head, element("tbody", {}, lines))), key);
  }

  /** @param {"Rows" | "Columns"} axis @param {number} total @returns {Child} */
  function pager(axis, total) {
    const range = element("output");
    const move = (/** @type {number} */ by) => {
      if (start[axis] + by >= 0 && start[axis] + by < total) start[axis] += by;
      fill(range, `${axis} ${start[axis] + 1} to ${Math.min(total, start[axis] + WINDOW)} of ${total}`);
      if (by !== 0) show();
    };
    move(0);
    const name = axis.toLowerCase();
    const buttons = [button("‹", () => move(-WINDOW), { "aria-label": `Earlier ${name}` }), button("›", () => move(WINDOW), { "aria-label": `Later ${name}` })];
    return total > WINDOW && [element("span", { class: "group" }, buttons), range];
  }

  show();
  return element("div", {}, element("div", { class: "pagers" }, pager("Rows", rows.length), pager("Columns", columns.length)), grid);
}
