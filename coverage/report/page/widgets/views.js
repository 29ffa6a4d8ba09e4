// The drawings of the program, a thread or an object, with the switches between them.

import { button, element, fill } from "page/dom.js";
import { figure } from "page/widgets/figure.js";
import { remember } from "page/widgets/links.js";

/** @import { Child, Folding, Sheet } from "page/model.d.ts" */

/** A drawing with more nodes starts folded. */
const FEW_NODES = 40;

/** @param {Sheet} sheet @param {URLSearchParams} query @param {"map" | "lanes"} usual @returns {Child} */
export function views(sheet, query, usual) {
  /** @type {{ name: string, label: string, levels: Folding }[]} */
  const all = [
    { name: "map", label: "Map", levels: [sheet.map, null] },
    { name: "lanes", label: "Control flow", levels: sheet.lanes },
    { name: "chart", label: "Statechart", levels: sheet.chart },
  ];
  const drawn = all.filter((it) => it.levels.some(Boolean));
  if (drawn.length === 0) return null;
  const holder = element("div");

  /** @param {string} name @param {string | null} detail */
  function show(name, detail) {
    const view = drawn.find((it) => it.name === name) ?? drawn[0];
    const [folded, unfolded] = view.levels;
    const isSmall = (unfolded?.svg.split('class="node').length ?? 0) <= FEW_NODES;
    const isUnfolded = unfolded !== null && (folded === null || (detail ? detail === "unfolded" : isSmall));
    const switches = drawn.length > 1 && drawn.map((it) => choice(it.label, it === view, it.name, ""));
    const folding = folded && unfolded && [choice("Folded", !isUnfolded, view.name, "folded"), choice("Unfolded", isUnfolded, view.name, "unfolded")];
    const controls = [switches, folding].map((it) => it && element("span", { class: "group" }, it));
    const chosen = isUnfolded ? unfolded : folded;
    fill(holder, chosen && figure(chosen, view.label, controls));
  }

  /** @param {string} label @param {boolean} isOn @param {string} name @param {string} detail @returns {HTMLElement} */
  function choice(label, isOn, name, detail) {
    const choose = () => {
      remember("view", name);
      remember("detail", detail);
      show(name, detail);
      Array.from(holder.querySelectorAll("button")).find((it) => it.textContent === label)?.focus({ preventScroll: true });
    };
    return button(label, choose, { "aria-pressed": String(isOn) });
  }

  show(query.get("view") ?? usual, query.get("detail"));
  return holder;
}
