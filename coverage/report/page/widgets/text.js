// Sentences, numbers and small pieces of layout.

import { button, element, fill } from "page/dom.js";

/** @import { Child } from "page/model.d.ts" */

const FEW = 3;
const numbers = new Intl.NumberFormat("en");

/** @param {number} count @returns {string} */
export function grouped(count) {
  return numbers.format(count);
}

/** "1 gap", "2 gaps". @param {number} count @param {string} noun @returns {string} */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** With what stands between backticks as code. @param {string} sentence @returns {Child[]} */
export function prose(sentence) {
  return sentence.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
}

/** A name or a path that a narrow column can break after its separators. @param {string} name @returns {Child[]} */
export function breakable(name) {
  return name.split(/(?<=[./_]|::)/).map((piece, index) => [index > 0 && element("wbr"), piece]);
}

/** @param {...Child} children @returns {HTMLElement} */
export function note(...children) {
  return element("p", { class: "note" }, children);
}

/** A second, smaller line. @param {...Child} children @returns {HTMLElement} */
export function aside(...children) {
  return element("div", { class: "aside" }, children);
}

/** @param {string} label @param {string} [tone] @returns {HTMLElement} */
export function tag(label, tone = "") {
  return element("span", { class: `tag ${tone}` }, label);
}

/** @param {string} kind Of an edge or an object. @returns {HTMLElement} */
export function kindLabel(kind) {
  return element("span", { class: `kind ${kind}` }, kind);
}

/** @param {string} above @param {Child} title @returns {HTMLElement} */
export function heading(above, title) {
  return element("hgroup", {}, element("p", {}, above), element("h1", {}, title));
}

/** @param {Child} title @param {...Child} children @returns {HTMLElement} */
export function section(title, ...children) {
  return element("section", {}, element("h2", {}, title), children);
}

/** Those with no value are left out. @param {Record<string, Child>} values @returns {HTMLElement} */
export function facts(values) {
  const entries = Object.entries(values).filter(([, value]) => value);
  const rows = entries.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return element("dl", { class: "facts" }, rows);
}

/**
 * The first items of a list, and a button for the rest.
 * @template T @param {T[]} items @param {(shown: T[]) => Child} show @returns {Child}
 */
export function few(items, show) {
  if (items.length <= FEW + 1) return show(items);
  const holder = element("span", { tabindex: -1 }, show(items.slice(0, FEW)), " ");
  const showAll = () => {
    fill(holder, show(items));
    holder.focus({ preventScroll: true });
  };
  holder.append(button(`and ${grouped(items.length - FEW)} more`, showAll, { class: "more" }));
  return holder;
}
