// A picture that can be zoomed and panned, by mouse, wheel, touch or key.

import { h, iconButton, s } from "../dom.js";
import { shortcuts } from "../keys.js";
import { boundsOf, clamp, inside } from "./shapes.js";

const STEP = 1.5;
const MARGIN = 16; // screen pixels around a picture that fits
const SLOP = 4; // screen pixels that a click may wander
const ZOOMS = [0.4, 40]; // as multiples of the zoom that fits

export class Stage {
  /** Set `onPress(event, point)` to take over a drag: it gives { move(point), end(point), click(), cancel() }. */
  onPress = () => null;
  onZoom = () => {};
  zoom = 1;
  #offset = [0, 0];
  #fitted = [0, 0, 1, 1];
  #untouched = true;
  #pointers = new Map();
  #drag = null;

  constructor(label, signal) {
    this.content = s("g");
    this.svg = s("svg.canvas", { role: "img", "aria-label": label }, this.content);
    const zoomIn = () => this.#scale(STEP);
    const zoomOut = () => this.#scale(1 / STEP);
    const zooming = [iconButton("plus", "Zoom in", zoomIn), iconButton("minus", "Zoom out", zoomOut), iconButton("fit", "Fit", () => this.fit())];
    this.element = h("div.stage", null, this.svg, h("div.zooming", null, zooming));
    this.svg.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.svg.addEventListener("pointerdown", (event) => this.#press(event));
    this.svg.addEventListener("pointermove", (event) => this.#move(event));
    for (const name of ["pointerup", "pointercancel"]) this.svg.addEventListener(name, (event) => this.#release(event));
    const resizing = new ResizeObserver(() => this.#untouched && this.fit());
    resizing.observe(this.element);
    signal.addEventListener("abort", () => resizing.disconnect());
    shortcuts(signal, [
      { keys: ["+", "="], says: "Zoom in", run: zoomIn, repeats: true },
      { keys: ["-"], says: "Zoom out", run: zoomOut, repeats: true },
      { keys: ["0"], says: "Fit the picture", run: () => this.fit() },
    ]);
  }

  #fittingZoom() {
    const { width, height } = this.svg.getBoundingClientRect();
    return Math.max(Math.min((width - 2 * MARGIN) / this.#fitted[2], (height - 2 * MARGIN) / this.#fitted[3]), 1e-6);
  }

  fit(box = this.#fitted) {
    const { width, height } = this.svg.getBoundingClientRect();
    [this.#fitted, this.#untouched] = [box, true];
    this.zoom = this.#fittingZoom();
    this.#offset = [width, height].map((side, axis) => side / 2 - (box[axis] + box[axis + 2] / 2) * this.zoom);
    this.#place();
  }

  /** Pan as little as brings this box into view. */
  reveal(box) {
    const { width, height } = this.svg.getBoundingClientRect();
    this.#offset = [width, height].map((side, axis) =>
      clamp(this.#offset[axis], -box[axis] * this.zoom, side - (box[axis] + box[axis + 2]) * this.zoom),
    );
    this.#place();
  }

  #place() {
    this.content.setAttribute("transform", `translate(${this.#offset}) scale(${this.zoom})`);
    this.content.style.setProperty("--unzoom", 1 / this.zoom);
    this.onZoom();
  }

  #scale(factor, about) {
    const { width, height } = this.svg.getBoundingClientRect();
    const zoom = clamp(this.zoom * factor, ...ZOOMS.map((limit) => limit * this.#fittingZoom()));
    this.#offset = (about ?? [width / 2, height / 2]).map((fixed, axis) => fixed - ((fixed - this.#offset[axis]) * zoom) / this.zoom);
    [this.zoom, this.#untouched] = [zoom, false];
    this.#place();
  }

  #pan(from, to) {
    this.#offset = this.#offset.map((value, axis) => value + to[axis] - from[axis]);
    this.#untouched = false;
    this.#place();
  }

  #onScreen({ clientX, clientY }) {
    const { left, top } = this.svg.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #inPicture(spot) {
    return spot.map((value, axis) => (value - this.#offset[axis]) / this.zoom);
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1); // lines, a trackpad's pinch, or pixels
    this.#scale(Math.exp(-pixels / 400), this.#onScreen(event));
  }

  #press(event) {
    const spot = this.#onScreen(event);
    if (event.button === 2) return;
    this.#pointers.set(event.pointerId, spot);
    this.#drag?.gesture.cancel?.();
    const gesture = (this.#pointers.size === 1 && !event.button && this.onPress(event, this.#inPicture(spot))) || {};
    this.#drag = { gesture, start: spot, moved: this.#pointers.size > 1 };
    this.svg.setPointerCapture(event.pointerId);
  }

  #move(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const spot = this.#onScreen(event);
    const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    if (!(this.#drag.moved ||= apart(spot, this.#drag.start) > SLOP)) return;
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.#pointers.set(event.pointerId, spot);
    if (other) {
      const middle = (end) => end.map((value, axis) => (value + other[axis]) / 2);
      this.#pan(middle(before), middle(spot));
      this.#scale(apart(spot, other) / Math.max(apart(before, other), 1), middle(spot));
    } else if (this.#drag.gesture.move) this.#drag.gesture.move(this.#inPicture(spot));
    else this.#pan(before, spot);
  }

  #release(event) {
    if (!this.#pointers.delete(event.pointerId) || this.#pointers.size) return;
    const { gesture, moved } = this.#drag;
    this.#drag = null;
    if (event.type === "pointercancel") gesture.cancel?.();
    else if (moved) gesture.end?.(this.#inPicture(this.#onScreen(event)));
    else gesture.click?.();
  }
}

/** The gesture that draws a box on a picture of this size. `sketch` gets each stage of it, and null at the end. */
export function boxGesture(start, size, sketch, done) {
  const boxTo = (point) => boundsOf([inside(start, size), inside(point, size)]);
  return {
    move: (point) => sketch(boxTo(point)),
    cancel: () => sketch(null),
    end: (point) => (Math.min(...boxTo(point).slice(2)) >= 2 ? done(boxTo(point)) : sketch(null)),
  };
}
