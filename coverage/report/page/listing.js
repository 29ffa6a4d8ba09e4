// The requirements, each known by its number, and the filters that an address can name.

import { catalogue, part, statusName } from "page/data.js";

/** @import { Edge, Index, Joint, Place, Row, StatusName } from "page/model.d.ts" */

export const HAND_OVERS = "all-edges-s";

/** The statuses of what is required and was never seen to happen. @type {StatusName[]} */
export const UNTESTED = ["open", "justified", "unmeasured"];

/** @type {Promise<Listing> | undefined} */
let loaded;

/** @returns {Promise<Listing>} */
export function loadListing() {
  return (loaded ??= part("index").then((index) => new Listing(index)));
}

export class Listing {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.all = index.status.map((_, number) => number);
    /** @type {Map<number, Joint>} */
    this.joint = new Map(index.joint.map((it) => [it.number, it]));
    /** @type {Row[][]} */
    this.rows = [];
  }

  /** @param {number} number @returns {string} */
  criterion(number) {
    return this.index.sorts[this.index.sort[number]][0];
  }

  /** @param {number} number @returns {string} */
  kind(number) {
    return this.index.sorts[this.index.sort[number]][1];
  }

  /** @param {number} number @returns {StatusName} */
  status(number) {
    return statusName(this.index.status[number]);
  }

  /** @param {number} number @returns {Place} */
  from(number) {
    const { from } = this.index;
    return [from[3 * number], from[3 * number + 1], from[3 * number + 2]];
  }

  /** @param {number} number @returns {number[]} */
  threads(number) {
    return this.index.threadSets[this.index.threads[number]];
  }

  /** Only after `load`. @param {number} number @returns {Row} */
  row(number) {
    return this.rows[Math.floor(number / catalogue.rowsPerPart)][number % catalogue.rowsPerPart];
  }

  /** @param {number[]} numbers @returns {Promise<void>} */
  async load(numbers) {
    const chunks = new Set(numbers.map((it) => Math.floor(it / catalogue.rowsPerPart)));
    await Promise.all(Array.from(chunks, async (chunk) => (this.rows[chunk] = await part("rows", chunk))));
  }

  /** Those that pass each filter of the query. @param {URLSearchParams} query @returns {Promise<number[]>} */
  async select(query) {
    let numbers = this.all;
    for (const [name, test] of Object.entries(this.tests(query))) {
      const value = query.get(name);
      if (!value) continue;
      if (name === "test" || name === "words") await this.load(numbers);
      numbers = numbers.filter(test(value));
    }
    return numbers;
  }

  /**
   * Those that need the texts come last, when few may be left.
   * @param {URLSearchParams} query
   * @returns {Record<string, (value: string) => (number: number) => boolean>}
   */
  tests(query) {
    return {
      criterion: (name) => (it) => this.criterion(it) === name,
      kind: (name) => (it) => (name === "conflict" ? this.joint.get(it)?.conflict === true : this.kind(it) === name),
      status: (list) => {
        const names = list.split(",");
        return (it) => names.includes(this.status(it));
      },
      file: (file) => (it) => this.index.from[3 * it] === +file || this.joint.get(it)?.to?.[0] === +file,
      object: (id) => (it) => this.joint.get(it)?.objects.includes(+id) === true,
      thread: (id) => {
        const holds = this.setsWith(+id);
        return (it) => holds[this.index.threads[it]];
      },
      peer: (id) => {
        const [own, other] = [this.setsWith(Number(query.get("thread"))), this.setsWith(+id)];
        const joins = (/** @type {Edge} */ { threads: [from, to] }) => (own[from] && other[to]) || (other[from] && own[to]);
        const between = new Set(this.index.edges.filter(joins).flatMap((it) => it.requirements));
        return (it) => between.has(it);
      },
      test: (test) => (it) => this.row(it).credit?.tests.some(([start, end]) => start <= +test && +test < end) === true,
      words: (text) => {
        const words = text.toLowerCase().split(/\s+/);
        return (it) => {
          const { id, text, reason } = this.row(it);
          const [file, line] = this.from(it);
          const all = `${id} ${text} ${reason ?? ""} ${catalogue.files[file].path}:${line}`.toLowerCase();
          return words.every((word) => all.includes(word));
        };
      },
    };
  }

  /** Whether each set of threads holds this one. @param {number} thread @returns {boolean[]} */
  setsWith(thread) {
    return this.index.threadSets.map((it) => it.includes(thread));
  }
}
