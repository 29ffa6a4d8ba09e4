// Pan and zoom over one drawing. Panning is scrolling, so wheels, touch and scroll bars all work.

import { element } from "page/dom.js";

const LEAST_SCALE = 0.05;
const MOST_SCALE = 3;
/** A drawing starts no smaller, so that its text can be read. */
const READABLE_SCALE = 0.65;
/** A pointer that moves further drags, and does not click. */
const DRAG_PIXELS = 4;

export class Viewport {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    this.size = svg.viewBox.baseVal;
    this.scale = 1;
    this.element = element("div", {
      class: "viewport",
      wheel: (event) => this.wheel(event),
      pointerdown: (event) => this.drag(event),
    });
    this.element.append(svg);
    // It has no width until it is in the page.
    const observer = new ResizeObserver(() => {
      if (this.element.clientWidth === 0) return;
      observer.disconnect();
      requestAnimationFrame(() => this.begin());
    });
    observer.observe(this.element);
  }

  begin() {
    const byWidth = Math.min(1, this.element.clientWidth / this.size.width);
    const whole = Math.min(byWidth, this.element.clientHeight / this.size.height);
    this.resize(whole >= READABLE_SCALE ? whole : Math.max(READABLE_SCALE, byWidth));
    // Zooming must not move the rest of the page.
    this.element.style.setProperty("--height", `${this.element.offsetHeight}px`);
  }

  fit() {
    const { clientWidth, clientHeight } = this.element;
    this.resize(Math.min(clientWidth / this.size.width, clientHeight / this.size.height));
  }

  /**
   * Keeps one point where it is: the middle, unless another is given.
   * @param {number} factor @param {{ clientX: number, clientY: number }} [point]
   */
  zoom(factor, point) {
    const [frame, before] = [this.element.getBoundingClientRect(), this.svg.getBoundingClientRect()];
    const [x, y] = [point?.clientX ?? frame.x + frame.width / 2, point?.clientY ?? frame.y + frame.height / 2];
    this.resize(this.scale * factor);
    const after = this.svg.getBoundingClientRect();
    this.element.scrollBy(
      after.x + ((x - before.x) / before.width) * after.width - x,
      after.y + ((y - before.y) / before.height) * after.height - y,
    );
  }

  /** @param {number} scale */
  resize(scale) {
    this.scale = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, scale));
    this.svg.style.width = `${Math.floor(this.size.width * this.scale)}px`;
    this.svg.style.height = `${Math.floor(this.size.height * this.scale)}px`;
  }

  /** A pinch comes as a wheel with Ctrl. @param {WheelEvent} event */
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 200), event);
  }

  /** @param {PointerEvent} start */
  drag(start) {
    const isOnScrollBar = start.target === this.element && (start.offsetX >= this.element.clientWidth || start.offsetY >= this.element.clientHeight);
    if (start.pointerType !== "mouse" || start.button !== 0 || isOnScrollBar) return;
    const { scrollLeft, scrollTop } = this.element;
    const ending = new AbortController();
    const move = (/** @type {PointerEvent} */ event) => {
      const [right, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
      // Capturing also keeps the click from the node under the pointer.
      if (Math.hypot(right, down) > DRAG_PIXELS) this.element.setPointerCapture(event.pointerId);
      this.element.scrollTo(scrollLeft - right, scrollTop - down);
    };
    addEventListener("pointermove", move, { signal: ending.signal });
    addEventListener("pointerup", () => ending.abort(), { signal: ending.signal });
  }
}
