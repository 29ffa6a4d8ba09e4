// Lines of source, each with its number and status.

import { hasPart, part, statusName } from "page/data.js";
import { element } from "page/dom.js";
import { coloured, linesOf } from "page/widgets/highlight.js";
import { placeLink } from "page/widgets/links.js";
import { glyph } from "page/widgets/status.js";

/** @import { Child, Place, Source, StatusName } from "page/model.d.ts" */

const LINES_AROUND = 3;

/** @param {Source} source @param {number} line @param {StatusName | undefined} status @param {Child} mark @returns {HTMLElement} */
export function codeLine(source, line, status, mark) {
  return element(
    "div",
    { class: `line ${status ?? ""}` },
    element("span", { class: "line-number" }, line),
    element("span", { class: "line-mark" }, mark),
    element("code", {}, coloured(linesOf(source)[line - 1] ?? [])),
  );
}

/** A place among the lines around it. @param {Place | [number, number]} place @param {Child} [label] @returns {Promise<HTMLElement>} */
export async function excerpt(place, label) {
  const [file, line] = place;
  const title = element("div", { class: "excerpt-title" }, label && [label, " "], placeLink(place));
  if (!hasPart("source", file)) return element("div", { class: "excerpt" }, title);
  const source = await part("source", file);
  const lines = [];
  for (let it = Math.max(1, line - LINES_AROUND); it <= Math.min(linesOf(source).length, line + LINES_AROUND); it += 1) {
    const entry = source.lines.find(([number]) => number === it);
    const status = entry && statusName(entry[1]);
    const made = codeLine(source, it, status, status && glyph(status));
    made.classList.toggle("chosen", it === line);
    lines.push(made);
  }
  return element("div", { class: "excerpt" }, title, element("div", { class: "code" }, lines));
}
