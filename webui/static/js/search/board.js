// Grids of hits that can be labelled, by pointer or from the keyboard, with one of them in focus.

import { address, get } from "../api.js";
import { h, icon, modelDrawing } from "../dom.js";
import { ARROWS, shortcuts } from "../keys.js";
import { attempt, notify } from "../parts/states.js";
import { go } from "../router.js";
import { capital, counted, nounOf } from "../words.js";
import { FocusPanel } from "./focus.js";
import { ANSWERS, Labels, saved } from "./labels.js";
import { showWhy } from "./why.js";

const MOST_UNFOLDED = 200;
const tilesIn = (parent) => [...parent.querySelectorAll(".tile[data-id]")];

export class Board {
  /** Undo may have to go back to a screen that has been replaced. Its owner says how to keep and restore one. */
  screens = { keep: () => null, restore: () => {} };
  frozen = false;
  current = null;
  #items = new WeakMap();
  #steps = [];

  constructor(session, signal) {
    this.session = session;
    this.labels = new Labels(session);
    this.element = h("div.board");
    this.panel = new FocusPanel(this);
    this.labels.addEventListener("change", () => this.paint());
    // Another tab may have labelled meanwhile.
    addEventListener("focus", attempt(() => this.#catchUp(signal)), { signal });
    const ofWindows = [
      { keys: ["w"], says: "Why this hit", run: () => this.item && showWhy(session, this.item) },
      { keys: ["f"], says: "Unfold the look-alikes of its façade", run: () => this.current?.querySelector(".fold")?.click() },
    ];
    shortcuts(signal, [
      { keys: Object.keys(ARROWS), says: "Move", run: ({ key }) => this.#move(...ARROWS[key]), repeats: true },
      ...ANSWERS.map(({ key, word, value }) => ({ keys: [key], says: `${word}, and on to the next`, run: () => this.answer(value) })),
      { keys: ["Backspace", "Delete"], says: "Withdraw the label", run: () => this.answer(null) },
      { keys: ["u", "Ctrl+z"], says: "Undo", run: () => this.undo() },
      ...(session.subject === "windows" ? ofWindows : []),
      { keys: ["o"], says: "Open its façade", run: () => this.item && go(this.linkTo(this.item)) },
    ]);
  }

  get item() {
    return this.#items.get(this.current);
  }

  async #catchUp(signal) {
    await saved();
    const before = this.labels.given;
    const { labels } = await get(`/sessions/${this.session.id}`, {}, signal);
    if (before === this.labels.given) this.labels.take(labels);
  }

  linkTo(item) {
    const { subject, filters } = this.session;
    if (subject === "facades") return address(`/facades/${item.id}`, filters);
    return address(item.facade_id ? `/facades/${item.facade_id}` : `/photos/${item.photo_id}`, { ...filters, window: item.id });
  }

  grid(label, kind = "hits") {
    return h(`div.grid.${kind}.of-${this.session.subject}`, { role: "group", "aria-label": label });
  }

  /** An example from outside the library. It is always a yes. */
  outsideTile(src) {
    const picture = h("div.crop", null, h("img", { src, alt: "Your example" }), h("span.mark", null, icon("yes")));
    return h("div.tile", { "data-answer": "yes" }, h("div.faces", null, picture), h("span.tag", null, "Example"));
  }

  tile(item, { model = true } = {}) {
    const answer = ({ name, value, word }) => {
      const onclick = () => this.answer(this.labels.get(item.id) === value ? null : value, tile);
      return h(`button.answer.${name}`, { type: "button", tabindex: -1, "aria-label": word, title: word, onclick }, icon(name));
    };
    const picture = h("img", { src: item.picture ?? item.pictures.small, alt: "", draggable: "false" });
    const tile = h(
      "div.tile",
      { role: "group", tabindex: -1, "data-id": item.id, onfocusin: () => this.#enter(tile) },
      h("div.faces", null, h("div.crop", null, picture, h("span.mark")), model && item.model_svg && modelDrawing(item.model_svg, true)),
      this.session.example_ids.includes(item.id) && h("span.tag", null, "Example"),
      item.folded?.length > 0 && this.#foldButton(item, () => tile),
      h("div.answers", null, ANSWERS.map(answer)),
    );
    this.#items.set(tile, item);
    this.#paintTile(tile);
    return tile;
  }

  #foldButton(item, tileOf) {
    let twins = null;
    const onclick = attempt(async () => {
      const query = { ids: item.folded.slice(0, MOST_UNFOLDED).join(","), embed: true };
      twins ??= (await get("/windows", query)).items.map((twin) => this.tile(twin));
      const open = fold.ariaExpanded !== "true";
      twins.forEach((twin) => (open ? twin.classList.add("twin") : twin.remove()));
      if (open) tileOf().after(...twins);
      fold.ariaExpanded = open;
      fold.textContent = `${open ? "−" : "+"}${item.folded.length}`;
      this.paint();
      this.focus(tileOf());
    });
    const label = `${counted(item.folded.length, "look-alike")} on this façade`;
    const properties = { type: "button", tabindex: -1, "aria-expanded": false, "aria-label": label, title: label, onclick };
    const fold = h("button.fold", properties, `+${item.folded.length}`);
    return fold;
  }

  #paintTile(tile) {
    const item = this.#items.get(tile);
    const given = ANSWERS.find(({ value }) => value === this.labels.get(item.id));
    tile.classList.toggle("saving", this.labels.isPending(item.id));
    if (tile.dataset.answer === (given?.name ?? "none")) return;
    tile.dataset.answer = given?.name ?? "none";
    tile.ariaLabel = `${capital(nounOf(this.session))} ${item.id} in ${item.name}: ${given?.word ?? "no label"}`;
    tile.querySelector(".mark").replaceChildren(given ? icon(given.name) : "");
    tile.querySelectorAll(".answer").forEach((control, place) => (control.ariaPressed = ANSWERS[place] === given));
  }

  paint() {
    tilesIn(this.element).forEach((tile) => this.#paintTile(tile));
    for (const grid of this.element.querySelectorAll(".grid")) {
      if (!grid.querySelector(".tile[tabindex='0']")) tilesIn(grid)[0]?.setAttribute("tabindex", 0);
    }
    this.panel.paint();
  }

  #enter(tile) {
    if (tile === this.current) return;
    this.current?.classList.remove("current");
    tilesIn(tile.parentElement).forEach((other) => (other.tabIndex = other === tile ? 0 : -1));
    tile.classList.add("current");
    this.current = tile;
    this.panel.show(this.item);
  }

  focus(tile, scroll = true) {
    if (!tile) return;
    this.#enter(tile);
    tile.focus({ preventScroll: true });
    if (scroll) tile.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Focus on the first tile of a grid that has no label yet, or else on the board's very first. */
  begin(grid = this.element) {
    this.paint();
    this.focus(tilesIn(grid).find((tile) => tile.dataset.answer === "none") ?? tilesIn(this.element)[0], false);
  }

  #move(across, down) {
    if (!this.current?.isConnected) return this.begin();
    const all = tilesIn(this.element);
    if (across) return this.focus(all[all.indexOf(this.current) + across]);
    const grid = this.current.parentElement;
    const { offsetTop: top, offsetLeft: left } = this.current;
    const distance = (tile) => 1000 * Math.abs(tile.offsetTop - top) + Math.abs(tile.offsetLeft - left);
    const [nearest] = tilesIn(grid).filter((tile) => Math.sign(tile.offsetTop - top) === down).sort((a, b) => distance(a) - distance(b));
    const grids = [...new Set(all.map((tile) => tile.parentElement))];
    this.focus(nearest ?? grids[grids.indexOf(grid) + down]?.querySelector(".tile[tabindex='0']"));
  }

  answer(value, tile = this.current) {
    if (this.frozen || !tile?.isConnected) return;
    const { id } = this.#items.get(tile);
    this.#steps.push({ id, before: this.labels.get(id), tile, screen: this.screens.keep() });
    this.labels.set(id, value);
    const tiles = tilesIn(tile.parentElement);
    const after = tiles.slice(tiles.indexOf(tile) + 1);
    const next = tile.parentElement.matches(".asks") ? [...after, ...tiles].find((other) => other.dataset.answer === "none") : after[0];
    this.focus((value !== null && next) || tile);
  }

  undo() {
    if (this.frozen) return;
    const step = this.#steps.pop();
    if (!step) return notify("There is no label to undo on this page. The Labels tab has them all.");
    if (!step.tile.isConnected) this.screens.restore(step.screen);
    this.labels.set(step.id, step.before);
    if (step.tile.isConnected) this.focus(step.tile);
  }
}
