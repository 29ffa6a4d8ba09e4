// Addresses within the report, and links to what the catalogue lists.

import { catalogue, fileNumbers, hasPart, objects, threads } from "page/data.js";
import { element, joined } from "page/dom.js";
import { breakable, few } from "page/widgets/text.js";

/** @import { Child, Place, Route } from "page/model.d.ts" */

/** @typedef {Record<string, string | number>} Query */

const LONGEST_PLACE = 22;

/** The paths of the files, by their names. @type {Map<string, string[]>} */
const namesakes = new Map();
for (const { path } of catalogue.files) namesakes.set(fileName(path), [...(namesakes.get(fileName(path)) ?? []), path]);

/** @param {string} path @param {Query} [query] @returns {string} */
export function address(path, query = {}) {
  const text = String(new URLSearchParams(Object.entries(query).map(([name, it]) => [name, String(it)])));
  return `#/${path}${text && "?"}${text}`;
}

/** @param {string} hash @returns {{ name: string, route: Route }} */
export function parseAddress(hash) {
  // Other tools link to a requirement by its bare id.
  const [path, query] = hash.replace(/^#(?=r[0-9a-f]{16}$)/, "#/requirement/").replace(/^#\/?/, "").split("?");
  const [name, id] = path.split("/");
  return { name: name || "overview", route: { id: id ?? "", query: new URLSearchParams(query) } };
}

/** Keeps a choice in the address, for the way back and for bookmarks. @param {string} name @param {string} value */
export function remember(name, value) {
  const [path, text] = location.hash.split("?");
  const query = new URLSearchParams(text);
  if (value) query.set(name, value);
  else query.delete(name);
  history.replaceState(history.state, "", `${path || "#/"}${query.size > 0 ? "?" : ""}${query}`);
}

/** @param {string} path @param {Child} label @param {Query} [query] @returns {HTMLAnchorElement} */
export function link(path, label, query) {
  return element("a", { href: address(path, query) }, label);
}

/** @param {Place | [number, number]} place @returns {Child} */
export function placeLink([file, line]) {
  return pathLink(catalogue.files[file].path, line);
}

/** Plain text where the report does not hold the file. @param {string} path @param {number} line @returns {Child} */
export function pathLink(path, line) {
  const file = fileNumbers.get(path);
  const href = file !== undefined && hasPart("source", file) && address(`source/${file}`, { line });
  return element(href ? "a" : "span", { href, class: "place", title: `${path}:${line}` }, breakableWords(shortPath(path)), `:${line}`);
}

/** Its file's name, after as many folders as tell it from its namesakes. @param {string} path @returns {string} */
function shortPath(path) {
  const others = namesakes.get(fileName(path))?.filter((it) => it !== path) ?? [];
  const names = path.split("/");
  const endings = names.map((_, index) => names.slice(-1 - index).join("/"));
  return endings.find((ending) => !others.some((it) => `/${it}`.endsWith(`/${ending}`))) ?? path;
}

/** Only a long one may break, since a table would break every one. @param {string} path @returns {Child} */
function breakableWords(path) {
  return path.length <= LONGEST_PLACE ? path : path.split(/(?<=[/_])|(?<=[a-z]{3})(?=[A-Z])/).map((it, index) => [index > 0 && element("wbr"), it]);
}

/** @param {string} path @returns {string} */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** For sorting. @param {Place} place @returns {number} */
export function placeRank([file, line]) {
  return file * 2 ** 26 + line;
}

/** @param {number} id @returns {Child} */
export function threadLink(id) {
  const thread = threads.get(id);
  return thread?.hasPage ? link(`thread/${id}`, breakable(thread.name)) : thread?.name;
}

/** @param {number} id @returns {Child} */
export function objectLink(id) {
  return link(`object/${id}`, breakable(objects.get(id)?.name ?? ""));
}

/** @param {number[]} ids @returns {Child} */
export function threadLinks(ids) {
  return few(ids, (shown) => joined(shown.map(threadLink)));
}

/** @param {number[]} ids @returns {Child} */
export function objectLinks(ids) {
  return few(ids, (shown) => joined(shown.map(objectLink)));
}
