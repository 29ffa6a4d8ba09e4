// The catalogue, and the parts that are unpacked on demand.

/** @import { Catalogue, Parts, Ranges, StatusName } from "page/model.d.ts" */

/** @type {Catalogue} */
export const catalogue = JSON.parse(document.getElementById("catalogue")?.textContent ?? "");

export const isMeasured = catalogue.runs.length > 0;
export const threads = new Map(catalogue.threads.map((it) => [it.id, it]));
export const objects = new Map(catalogue.objects.map((it) => [it.id, it]));
export const fileNumbers = new Map(catalogue.files.map((it, number) => [it.path, number]));

/** @type {Map<string, Promise<any>>} */
const unpacked = new Map();

/** What an address asks for and the report does not hold. */
export class Missing extends Error {}

/** @param {number} number @returns {StatusName} */
export function statusName(number) {
  return catalogue.statuses[number][0];
}

/** @param {keyof Parts} name @param {number | string} [number] @returns {HTMLElement | null} */
function holder(name, number) {
  return document.getElementById(number === undefined ? `part-${name}` : `part-${name}-${number}`);
}

/** @param {keyof Parts} name @param {number | string} [number] @returns {boolean} */
export function hasPart(name, number) {
  return holder(name, number) !== null;
}

/**
 * @template {keyof Parts} Name
 * @param {Name} name
 * @param {number | string} [number]
 * @returns {Promise<Parts[Name]>}
 */
export function part(name, number) {
  const packed = holder(name, number);
  if (!packed) return Promise.reject(new Missing());
  const known = unpacked.get(packed.id) ?? unpack(packed.textContent ?? "");
  unpacked.set(packed.id, known);
  return known;
}

/** @param {string} base64 @returns {Promise<unknown>} */
function unpack(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = letters.charCodeAt(at);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {Ranges} ranges @returns {number[]} */
export function expanded(ranges) {
  return ranges.flatMap(([start, end]) => Array.from({ length: end - start }, (_, it) => start + it));
}

/** @template T @param {T | undefined} value @returns {T} */
export function found(value) {
  if (value === undefined) throw new Missing();
  return value;
}
