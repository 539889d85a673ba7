// The hit in focus, in its place: on its façade, and in that façade's model.

import { button, h, icon, kbd, modelDrawing, redraw, s } from "../dom.js";
import { cornersOf, pointsText } from "../parts/shapes.js";
import { facadeLine, fieldsLine } from "../words.js";
import { ANSWERS } from "./labels.js";
import { showWhy } from "./why.js";

const SETTLE_MS = 90; // a façade's picture is not fetched for a hit that the user only passes through

export class FocusPanel {
  #timer;

  constructor(board) {
    this.board = board;
    this.figures = h("div.figures");
    this.about = h("div.about");
    this.answers = ANSWERS.map(({ name, value, word, key }) =>
      button(`.answer.${name}`, () => board.answer(value), icon(name), word, kbd(key.toUpperCase())),
    );
    this.links = h("div.row.links");
    const parts = [this.figures, this.about, h("div.answers", null, this.answers), this.links];
    this.element = h("aside.focus", { "aria-label": "The hit in focus", hidden: true }, parts);
  }

  #inPlace(item, facade) {
    const [width, height] = facade?.size ?? [item.photo.width, item.photo.height];
    const image = s("image", { width, height, preserveAspectRatio: "none" });
    const fetch = () => image.setAttribute("href", (facade ?? item.photo).pictures.small);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(fetch, SETTLE_MS);
    const marked = item !== facade && s("polygon.outline.selected", { points: pointsText(facade ? cornersOf(item.facade_box) : item.corners) });
    const frame = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": facade ? "Its façade" : "Its photo" };
    return s("svg.place", frame, s("rect", { width, height }), image, marked);
  }

  show(item) {
    const { session } = this.board;
    const ofWindows = session.subject === "windows";
    const facade = ofWindows ? item.facade : item;
    const crop = ofWindows && h("img.crop", { src: item.picture, alt: "The window" });
    this.element.hidden = false;
    this.element.classList.toggle("of-facades", !ofWindows);
    redraw(this.figures, crop, item.model_svg && modelDrawing(item.model_svg), this.#inPlace(item, facade));
    const lines = [facade ? facadeLine(facade) : "On no façade", fieldsLine((facade ?? item.photo).fields)];
    redraw(this.about, h("strong", { title: item.path }, item.name), lines.map((line) => h("span", null, line)));
    redraw(
      this.links,
      ofWindows && button(".quiet", () => showWhy(session, item), "Why this hit", kbd("W")),
      h("a.button.quiet", { href: this.board.linkTo(item) }, facade ? "Open façade" : "Open photo", kbd("O")),
    );
    this.paint();
  }

  paint() {
    const { item, labels } = this.board;
    this.answers.forEach((control, place) => (control.ariaPressed = Boolean(item) && labels.get(item.id) === ANSWERS[place].value));
  }
}
