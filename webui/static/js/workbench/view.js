// The page of a photo or a façade: look at it layer by layer, correct it, and start a search from it.

import { get } from "../api.js";
import { h, redraw } from "../dom.js";
import { ARROWS, shortcuts } from "../keys.js";
import { filtersIn } from "../parts/filters.js";
import { Stage } from "../parts/stage.js";
import { complain } from "../parts/states.js";
import { stepper } from "../parts/walk.js";
import { LAYERS, REACHES, TOOLS, bottomBar, examplesOf, searchSelected, topBar } from "./bars.js";
import { Bench } from "./bench.js";
import { MAPS, showOn } from "./canvas.js";
import { gestureOf, shifted } from "./gestures.js";
import { sidePanel } from "./panel.js";

const ALL_LAYERS = [...LAYERS.map(([name]) => name), ...Object.keys(MAPS)];
const NUDGE = 2; // screen pixels for each key

function keysOf(bench, stage) {
  function step(by) {
    const { windows, boxOf } = bench.space;
    const middle = (window) => boxOf(window)[1] + boxOf(window)[3] / 2;
    const ordered = windows.toSorted((a, b) => (Math.abs(middle(a) - middle(b)) < boxOf(a)[3] / 2 ? boxOf(a)[0] - boxOf(b)[0] : middle(a) - middle(b)));
    const next = ordered.at((Math.max(ordered.indexOf(bench.window), by > 0 ? -1 : 0) + by) % ordered.length);
    if (!next) return;
    bench.set({ selected: [next.id], tool: "select", corners: null, line: null, outlines: true });
    stage.reveal(boxOf(next));
  }
  function nudge({ key, shiftKey }) {
    if (!bench.window) return step(ARROWS[key][0] + ARROWS[key][1]);
    const [dx, dy] = ARROWS[key].map((sign) => (sign * NUDGE) / stage.zoom);
    const grown = ([x, y, width, height]) => [x, y, Math.max(width + dx, 2), Math.max(height + dy, 2)];
    bench.nudge(shiftKey ? grown : (box) => shifted(box, [dx, dy], bench.space.size));
  }
  function confirm() {
    if (bench.corners) bench.applyCorners();
    else if (examplesOf(bench).length) searchSelected(bench).catch(complain);
  }
  const after = (list, value) => list[(list.indexOf(value) + 1) % list.length];
  return [
    ...TOOLS.map(({ tool, key, says }) => ({ keys: [key], says, run: () => bench.useTool(tool) })),
    { keys: ["[", "]"], says: "Previous and next window", run: ({ key }) => step(key === "]" ? 1 : -1), repeats: true },
    { keys: Object.keys(ARROWS), says: "Move the window; with Shift, resize it", run: nudge, repeats: true },
    { keys: ["Delete", "Backspace"], says: "Delete the window", run: () => bench.remove() },
    { keys: ["r"], says: "Apply to the window, its row or its column", run: () => bench.set({ along: after(REACHES.map(([along]) => along), bench.along) }) },
    { keys: ["f"], says: "Find the window in this façade", run: () => bench.window && bench.facade && bench.findRest(bench.window) },
    { keys: ["a"], says: "Accept the places that were found", run: () => bench.acceptProposals() },
    { keys: ["Enter"], says: "Find similar windows, or apply the corners", run: confirm },
    { keys: ["u", "Ctrl+z"], says: "Undo", run: () => bench.undo() },
    { keys: ["l"], says: "Next layer", run: () => bench.useLayer(after(ALL_LAYERS, bench.layer)) },
    { keys: ["Escape"], says: "Let go", run: () => (bench.proposals ? bench.set({ proposals: null }) : bench.useTool("select")) },
  ];
}

async function workbench(photoId, facadeId, layer, { query, signal }) {
  const photo = await get(`/photos/${photoId}`, {}, signal);
  const bench = new Bench(photo, facadeId, ALL_LAYERS.includes(query.layer) ? query.layer : layer, filtersIn(query), signal);
  bench.selected = bench.space.windows.map(({ id }) => id).filter((id) => String(id) === query.window);
  const stage = new Stage(`${photo.name}, with its windows outlined`, signal);
  const [top, bottom, side] = [h("div.toolbar"), h("div.actions"), h("aside.side", { "aria-label": "About this façade" })];
  const element = h("div.workbench", null, h("div.desk", null, top, stage.element, bottom), side);
  const steps = stepper(signal);
  let described = [];

  function draw() {
    element.classList.toggle("saving", bench.pending > 0);
    redraw(top, topBar(bench));
    redraw(bottom, bottomBar(bench));
    bottom.querySelector("input.metres")?.focus();
    if (described[0] !== bench.photo || described[1] !== bench.facade) redraw(side, steps, sidePanel(bench));
    described = [bench.photo, bench.facade];
  }
  stage.onPress = (event, point) => {
    document.getElementById("view").focus({ preventScroll: true }); // keys now mean the picture, not the last button
    return gestureOf(bench, event, point);
  };
  bench.addEventListener("change", draw);
  showOn(stage, bench);
  draw();
  shortcuts(signal, keysOf(bench, stage));
  return { title: photo.name, element, ready: () => stage.fit() };
}

export const photoView = (context) => workbench(context.id, undefined, "photo", context);

export async function facadeView(context) {
  const facade = await get(`/facades/${context.id}`, {}, context.signal);
  return workbench(facade.photo_id, facade.id, "facade", context);
}
