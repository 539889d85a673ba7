// The state of a photo's page, and the corrections that change it. The other modules draw it and act on it.

import { address, call, get } from "../api.js";
import { cornersOf, projection } from "../parts/shapes.js";
import { complain, notify } from "../parts/states.js";

const NUDGE_MS = 450; // keys pressed within this time make one correction

export class Bench extends EventTarget {
  tool = "select";
  along = null; // null, "row" or "column": how far a correction reaches
  selected = [];
  drafts = new Map(); // boxes of windows that are being moved, by id
  sketch = null; // a box that is being drawn
  corners = null; // of the corners tool: { points, isNew }
  line = null; // of the measuring tool: { start, end, done }
  proposals = null; // places where a window was found again
  finding = false;
  outlines = true;
  opacity = 0.85;
  pending = 0;
  #queue = Promise.resolve();
  #nudge = null;

  constructor(photo, facadeId, layer, filters, signal) {
    super();
    Object.assign(this, { photo, facadeId, filters, signal, layer });
    this.#settle();
    signal.addEventListener("abort", () => this.#sendNudge());
  }

  get facade() {
    return this.photo.facades.find(({ id }) => id === this.facadeId);
  }

  /** The one selected window, if there is exactly one. */
  get window() {
    return this.selected.length === 1 ? this.photo.windows.find(({ id }) => id === this.selected[0]) : undefined;
  }

  /** The pixels that the layer shows, the photo's or the façade's, and where things lie in them. */
  get space() {
    const { photo, facade } = this;
    if (this.layer === "photo") {
      return {
        size: [photo.width, photo.height],
        pictures: photo.pictures,
        windows: photo.windows,
        boxOf: (window) => window.box,
        shapeOf: (window) => window.corners,
        fromUnit: facade && projection(facade.corners),
      };
    }
    return {
      facadeId: facade.id,
      size: facade.size,
      pictures: facade.pictures,
      windows: photo.windows.filter((window) => window.facade_id === facade.id),
      boxOf: (window) => window.facade_box,
      shapeOf: (window) => cornersOf(window.facade_box),
      fromUnit: ([u, v]) => [u * facade.size[0], v * facade.size[1]],
    };
  }

  #settle() {
    if (!this.facade) this.facadeId = (this.photo.facades.find(({ main }) => main) ?? this.photo.facades[0])?.id;
    if (!this.facade) this.layer = "photo";
    const shown = new Set(this.space.windows.map(({ id }) => id));
    this.selected = this.selected.filter((id) => shown.has(id));
  }

  /** Change what is being dragged. Only the picture follows. */
  drag(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("drag"));
  }

  set(changes = {}) {
    if (["selected", "layer", "tool", "facadeId", "along"].some((name) => name in changes)) this.#sendNudge();
    if ("layer" in changes || "facadeId" in changes) this.drafts.clear();
    if ("facadeId" in changes && changes.facadeId !== this.facadeId) this.proposals = null;
    Object.assign(this, changes);
    this.#settle();
    if (this.signal.aborted) return;
    // The address names what is shown, so that it can be reloaded and shared.
    const byFacade = this.facade && location.pathname.startsWith("/facades");
    const path = byFacade ? `/facades/${this.facadeId}` : `/photos/${this.photo.id}`;
    const url = address(path, { ...this.filters, layer: this.layer === (byFacade ? "facade" : "photo") ? null : this.layer });
    if (url !== location.pathname + location.search) history.replaceState(history.state, "", url);
    this.dispatchEvent(new Event("change"));
  }

  useTool(tool) {
    if (tool === "measure" && !this.facade) return notify("A length is measured on a façade. Mark its corners first.");
    const layer = { corners: "photo", measure: "facade" }[tool];
    this.set({ tool, selected: [], line: null, corners: null, outlines: true, ...(layer && { layer }) });
    if (tool === "corners") this.placeCorners(!this.facade);
  }

  useLayer(layer) {
    this.set({ layer, ...(["corners", "measure"].includes(this.tool) && { tool: "select", corners: null, line: null }) });
  }

  placeCorners(isNew) {
    const { width, height } = this.photo;
    const points = isNew ? cornersOf([0.2 * width, 0.2 * height, 0.6 * width, 0.6 * height]) : [...this.facade.corners];
    this.set({ corners: { points, isNew } });
  }

  /** Corrections go one after another. `after(answer)` gives further changes of state for one that was taken. */
  #correct(method, path, options, after = () => ({})) {
    this.set({ pending: this.pending + 1 });
    this.#queue = this.#queue.then(async () => {
      const answer = await call(method, path, options).catch(complain);
      if (this.pending === 1 && !this.#nudge) this.drafts.clear();
      this.set({ pending: this.pending - 1, sketch: null, ...(answer && { photo: answer.photo, ...after(answer) }) });
      return answer;
    });
    return this.#queue;
  }

  /** Resolves when every correction made so far is stored. */
  saved() {
    this.#sendNudge();
    return this.#queue;
  }

  async add(box) {
    const json = { boxes: [box], facade_id: this.space.facadeId, along: this.along };
    const answer = await this.#correct("POST", `/photos/${this.photo.id}/windows`, { json }, () => ({ proposals: null }));
    const drawn = answer?.photo.windows.find(({ id }) => id === answer.ids[0]);
    if (drawn?.facade_id) await this.findRest(drawn, true);
  }

  move(id, box, facadeId = this.space.facadeId) {
    clearTimeout(this.#nudge?.timer);
    this.#nudge = null;
    this.#correct("PATCH", `/windows/${id}`, { json: { box, facade_id: facadeId, along: this.along } });
  }

  nudge(change) {
    const { id } = this.window;
    const box = change(this.drafts.get(id) ?? this.space.boxOf(this.window));
    clearTimeout(this.#nudge?.timer);
    this.#nudge = { move: [id, box, this.space.facadeId], timer: setTimeout(() => this.#sendNudge(), NUDGE_MS) };
    this.drag({ drafts: this.drafts.set(id, box) });
  }

  #sendNudge() {
    if (this.#nudge) this.move(...this.#nudge.move);
  }

  remove() {
    const { selected, along } = this;
    this.set({ selected: [] });
    for (const id of selected) this.#correct("DELETE", `/windows/${id}`, { query: { along: selected.length > 1 ? null : along } });
  }

  undo() {
    this.#sendNudge();
    if (!this.photo.can_undo && !this.pending) return notify("This photo has no correction to undo.");
    this.#correct("POST", `/photos/${this.photo.id}/undo`, {}, () => ({ proposals: null }));
  }

  applyCorners() {
    const { points, isNew } = this.corners;
    const [method, path] = isNew ? ["POST", `/photos/${this.photo.id}/facades`] : ["PUT", `/facades/${this.facadeId}/corners`];
    const after = ({ id }) => ({ facadeId: id, layer: "facade", tool: "select", corners: null, proposals: null });
    this.#correct(method, path, { json: { corners: points } }, after);
  }

  setLength(metres) {
    const json = { start: this.line.start, end: this.line.end, metres };
    this.#correct("PUT", `/facades/${this.facadeId}/length`, { json }, () => ({ tool: "select", line: null }));
  }

  /** Propose the places on a façade that look like this window and have none yet. */
  async findRest(window, unasked = false) {
    const facadeId = window.facade_id ?? this.facadeId;
    const asked = {};
    this.set({ facadeId, finding: asked, proposals: null });
    await this.saved();
    const found = await get(`/facades/${facadeId}/find/${window.id}`, {}, this.signal).catch(complain);
    if (this.finding !== asked) return;
    const places = facadeId === this.facadeId ? (found?.places ?? []) : [];
    const fresh = places.filter((place) => place.window_id === null);
    if (found && !fresh.length && !unasked) notify("Nothing new: every place like it on this façade has its window.");
    this.set({ finding: false, proposals: fresh.length ? fresh : null });
  }

  acceptProposals() {
    if (!this.proposals) return;
    const json = { boxes: this.proposals.map((place) => place.facade_box), facade_id: this.facadeId };
    this.proposals = null;
    this.#correct("POST", `/photos/${this.photo.id}/windows`, { json });
  }

  dropProposal(place) {
    const kept = this.proposals.filter((_, other) => other !== place);
    this.set({ proposals: kept.length ? kept : null });
  }
}
