// Colours Java and Rust by their tokens.

import { element } from "page/dom.js";

/** @import { Child, Source } from "page/model.d.ts" */

const SHARED_WORDS = "break const continue else enum false for if return static super true try while yield";

const KEYWORDS = {
  java: `${SHARED_WORDS} abstract assert boolean byte case catch char class default do double extends final finally float implements
    import instanceof int interface long native new null package private protected public record sealed short switch synchronized
    this throw throws transient var void volatile`,
  rust: `${SHARED_WORDS} as async await crate dyn extern fn impl in let loop match mod move mut pub ref self Self struct trait type
    unsafe use where`,
};

// Each opening finds an end, if only that of the text, so that no scan is repeated.
const COMMENT = String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`;
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.[^'\n]{0,9})'`;
const REST = String.raw`(?<number>\d[\w.]*)|(?<word>[\p{L}_$][\p{L}\p{N}_$]*)`;
const TOKENS = {
  java: String.raw`${COMMENT}|(?<string>"""[^]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|${CHARACTER})|(?<mark>@\w+)|${REST}`,
  rust: String.raw`${COMMENT}|(?<string>[bc]?r(?<fence>#*)"[^]*?(?:"\k<fence>|$)|"(?:[^"\\]|\\[^])*"?|${CHARACTER})|(?<mark>#!?\[\w+|\w+!(?!=)|'\w+)|${REST}`,
};

/** @typedef {[text: string, sort: string][]} Line */

/** @type {WeakMap<Source, Line[]>} */
const known = new WeakMap();

/** The tokens of each line. @param {Source} source @returns {Line[]} */
export function linesOf(source) {
  const lines = known.get(source) ?? split(source);
  known.set(source, lines);
  return lines;
}

/** @param {Line} line @returns {Child[]} */
export function coloured(line) {
  return line.map(([text, sort]) => (sort ? element("span", { class: `token-${sort}` }, text) : text));
}

/** @param {Source} source @returns {Line[]} */
function split({ language, text }) {
  const keywords = new Set(KEYWORDS[language].split(/\s+/));
  /** @type {Line[]} */
  const lines = [[]];
  const add = (/** @type {string} */ piece, /** @type {string} */ sort) =>
    piece.split(/\r\n|\n|\r/).forEach((it, index) => {
      if (index > 0) lines.push([]);
      if (it) lines[lines.length - 1].push([it, sort]);
    });
  let end = 0;
  for (const match of text.matchAll(new RegExp(TOKENS[language], "gu"))) {
    const [token] = match;
    const group = ["comment", "string", "mark", "number"].find((it) => match.groups?.[it] !== undefined);
    const sort = group ?? (keywords.has(token) ? "keyword" : /^\p{Lu}.*\p{Ll}/u.test(token) ? "type" : "");
    if (!sort) continue;
    add(text.slice(end, match.index), "");
    add(token, sort);
    end = match.index + token.length;
  }
  add(text.slice(end), "");
  if (lines.length > 1 && lines[lines.length - 1].length === 0) lines.pop();
  return lines;
}
