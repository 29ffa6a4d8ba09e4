// A drawing whose nodes and edges lead to their source, by pointer or by keyboard.

import { hasPart } from "page/data.js";
import { button, element, fill } from "page/dom.js";
import { excerpt } from "page/widgets/code.js";
import { address, link } from "page/widgets/links.js";
import { Viewport } from "page/widgets/viewport.js";

/** @import { Child, Figure } from "page/model.d.ts" */

const ZOOM_STEP = 1.3;
const PAN_PIXELS = 80;
const KEYS = "Arrow keys go from item to item, and Enter opens one. Shift with an arrow pans; + and − zoom, and 0 fits.";

/** @type {Record<string, [right: number, down: number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Figure} drawn @param {string} label @param {Child} [controls] Go before those for zooming. @returns {HTMLElement} */
export function figure(drawn, label, controls) {
  const svg = parse(drawn.svg);
  const viewport = new Viewport(svg);
  const inspector = element("div", { class: "inspector", "aria-live": "polite" });
  /** @type {SVGElement[]} */
  const items = Array.from(svg.querySelectorAll("[data-at], [data-thread], [data-object], [data-function]"));
  for (const item of items) {
    item.tabIndex = -1;
    item.role = "button";
  }

  const close = () => {
    svg.querySelector(".chosen")?.classList.remove("chosen");
    fill(inspector);
  };
  const open = async (/** @type {EventTarget | null} */ target) => {
    const item = items.findLast((it) => target instanceof Node && it.contains(target));
    if (!item) return;
    close();
    const page = pageOf(item);
    if (page) return location.assign(page);
    item.classList.add("chosen");
    const dismiss = () => {
      close();
      item.focus({ preventScroll: true });
    };
    const details = await inspect(item);
    if (!item.classList.contains("chosen")) return;
    fill(inspector, button("Close", dismiss), details);
    inspector.scrollIntoView({ block: "nearest" });
  };
  const step = (/** @type {number} */ by) => {
    const current = items.findIndex((it) => it === document.activeElement);
    const next = items.at(current < 0 ? Math.min(0, by) : (current + by) % items.length);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  /** @type {Record<string, () => void>} */
  const actions = {
    "+": () => viewport.zoom(ZOOM_STEP),
    "=": () => viewport.zoom(ZOOM_STEP),
    "-": () => viewport.zoom(1 / ZOOM_STEP),
    0: () => viewport.fit(),
    Enter: () => open(document.activeElement),
    Escape: close,
  };
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || actions[event.key])) return;
    event.preventDefault();
    if (!arrow) actions[event.key]();
    else if (event.shiftKey) viewport.element.scrollBy(arrow[0] * PAN_PIXELS, arrow[1] * PAN_PIXELS);
    else step(arrow[0] + arrow[1]);
  };
  Object.assign(viewport.element, { tabIndex: 0, role: "group", ariaLabel: `${label}. ${KEYS}` });
  viewport.element.addEventListener("click", (event) => open(event.target));
  viewport.element.addEventListener("keydown", keydown);

  const setEnlarged = (/** @type {boolean} */ isOn) => {
    enlarge.ariaPressed = String(whole.classList.toggle("enlarged", isOn));
  };
  const enlarge = button("Enlarge", () => setEnlarged(enlarge.ariaPressed !== "true"), { "aria-pressed": "false" });
  const zooming = element(
    "span",
    { class: "group" },
    button("−", actions["-"], { "aria-label": "Zoom out" }),
    button("+", actions["+"], { "aria-label": "Zoom in" }),
    button("Fit", actions[0]),
    enlarge,
  );
  const caption = element(
    "figcaption",
    {},
    parse(drawn.legend),
    drawn.notes.map((it) => element("p", {}, it)),
    element("p", { class: "on-screen" }, `Click an item to open it. Drag to pan; Ctrl with the wheel zooms. ${KEYS}`),
  );
  const whole = element("figure", {}, element("div", { class: "toolbar" }, controls, zooming), viewport.element, inspector, caption);
  // Enlarged, it would hide whatever else has the focus.
  whole.addEventListener("focusout", ({ relatedTarget }) => relatedTarget instanceof Node && !whole.contains(relatedTarget) && setEnlarged(false));
  whole.addEventListener("keydown", ({ key }) => key === "Escape" && setEnlarged(false));
  return whole;
}

/** The drawing's own writer has escaped all text in it. @param {string} markup @returns {SVGSVGElement} */
function parse(markup) {
  const holder = element("template");
  holder.innerHTML = markup;
  return /** @type {SVGSVGElement} */ (document.adoptNode(/** @type {Node} */ (holder.content.firstElementChild)));
}

/** The address of the thread or object that a node stands for, unless that is shown now. @param {SVGElement} item @returns {string | undefined} */
function pageOf(item) {
  const name = /** @type {const} */ (["thread", "object"]).find((it) => item.dataset[it] && hasPart(it, item.dataset[it]));
  const page = name && !item.classList.contains("edge") ? address(`${name}/${item.dataset[name]}`) : undefined;
  return page === location.hash.split("?")[0] ? undefined : page;
}

/** @param {SVGElement} item @returns {Promise<Child>} */
async function inspect(item) {
  const { at, to, function: folded } = item.dataset;
  const show = (/** @type {string | undefined} */ place, /** @type {string | undefined} */ label) => {
    const [file, line] = place?.split(":").map(Number) ?? [];
    return place && excerpt([file, line], label);
  };
  return [
    element("p", {}, item.querySelector(":scope > title")?.textContent),
    folded && hasPart("function", folded) && element("p", {}, link(`function/${folded}`, "Unfold this function's control flow")),
    element("div", { class: "excerpts" }, await Promise.all([show(at, to && "From"), show(to, "To")])),
  ];
}
