// The bars around the picture: layers and tools above, and below whatever can be done next.

import { button, h, icon, iconButton, kbd, select } from "../dom.js";
import { modeChoice, searchWindows } from "../parts/asking.js";
import { attempt, loading } from "../parts/states.js";
import { counted } from "../words.js";
import { MAPS } from "./canvas.js";

export const LAYERS = [["photo", "Photo"], ["facade", "Head-on"], ["model", "Model"]];
export const TOOLS = [
  { tool: "select", word: "Select", key: "v", says: "Select, move and resize" },
  { tool: "draw", word: "Draw", key: "d", says: "Draw a window" },
  { tool: "corners", word: "Corners", key: "c", says: "Set the façade’s corners" },
  { tool: "measure", word: "Measure", key: "m", says: "Give a known length" },
];
export const REACHES = [[null, "Window"], ["row", "Row"], ["column", "Column"]];

const segment = (pressed, onclick, properties, ...content) =>
  h("button", { type: "button", "aria-pressed": pressed, onclick, ...properties }, content);
const segments = (label, buttons) => h("div.segments", { role: "group", "aria-label": label }, buttons);

export function topBar(bench) {
  const isMap = Object.hasOwn(MAPS, bench.layer);
  const layer = ([name, word]) => segment(bench.layer === name, () => bench.useLayer(name), { disabled: !bench.facade }, word);
  const tool = ({ tool: name, word, key, says }) =>
    segment(bench.tool === name, () => bench.useTool(name), { "aria-label": word, title: `${says} (${key.toUpperCase()})` }, icon(name), h("span.roomy", null, word));
  const maps = select("Map", [["facade", isMap ? "No map" : "Maps"], ...Object.entries(MAPS)], bench.layer, (name) => bench.useLayer(name));
  const opacity = { type: "range", min: 0, max: 1, step: 0.05, value: bench.opacity, "aria-label": "Strength of the map" };
  return [
    h(
      "div.row",
      null,
      segments("Layer", LAYERS.map(layer)),
      bench.facade && maps,
      isMap && h("input", { ...opacity, oninput: ({ target }) => bench.drag({ opacity: target.valueAsNumber }) }),
    ),
    h(
      "div.row",
      null,
      h("label.row.small", null, h("input", { type: "checkbox", "aria-label": "Outlines", checked: bench.outlines, onchange: () => bench.set({ outlines: !bench.outlines }) }), "Outlines"),
      segments("Tool", TOOLS.map(tool)),
      iconButton("undo", "Undo", () => bench.undo(), { disabled: !bench.photo.can_undo }),
    ),
  ];
}

const reach = (bench) => [
  h("span.muted.small.roomy", null, "Correct the"),
  segments("A correction applies to", REACHES.map(([along, word]) => segment(bench.along === along, () => bench.set({ along }), {}, word))),
];

/** Hidden windows have no picture of their own to search by. */
export const examplesOf = ({ photo, selected }) =>
  photo.windows.filter(({ id, state }) => selected.includes(id) && state === "window").map(({ id }) => id);

export const searchSelected = (bench) => bench.saved().then(() => searchWindows(examplesOf(bench), bench.filters));

function described({ window, selected, facade }) {
  if (!window) return `${counted(selected.length, "window")} selected`;
  const scale = window.facade_id === facade?.id && facade.width_metres / facade.size[0];
  const size = scale && `${window.facade_box.slice(2).map((side) => (side * scale).toFixed(2)).join(" × ")} m`;
  return [window.state === "hidden" ? "Hidden window" : `Window ${window.id}`, size, window.corrected && "corrected"].filter(Boolean).join(" · ");
}

function legend({ space, facade }) {
  const kinds = Object.entries(facade?.fittings ?? {}).filter(([, boxes]) => boxes.length).map(([kind]) => kind);
  const states = ["window", "hidden"].filter((state) => space.windows.some((window) => window.state === state));
  return h("ul.legend", { "aria-label": "Legend" }, [...states, ...kinds].map((kind) => h(`li.${kind}`, null, kind)));
}

function selecting(bench) {
  if (!bench.selected.length) {
    const hint = Object.hasOwn(MAPS, bench.layer) ? "The brighter the map, the likelier a window." : ["Click a window to search by it or correct it.", h("span.roomy", null, " Shift-click picks several.")];
    return [h("p", null, hint), legend(bench)];
  }
  const searchable = examplesOf(bench).length > 0;
  return [
    h("p", null, described(bench)),
    bench.window && reach(bench),
    iconButton("trash", "Delete", () => bench.remove()),
    searchable && bench.window && bench.facade && button("", () => bench.findRest(bench.window), "Find in this façade", kbd("F")),
    searchable && [modeChoice(), button(".primary", attempt(() => searchSelected(bench)), icon("search"), "Find similar", kbd("↵"))],
  ];
}

function drawing(bench) {
  const hint = bench.along ? `Drag a box. It also fills the gaps in its ${bench.along}.` : "Drag a box around a missed window.";
  return [h("p", null, hint), reach(bench), button("", () => bench.useTool("select"), "Done")];
}

function cornering(bench) {
  return [
    h("p", null, bench.corners?.isNew ? "Drag the four corners onto the new façade." : "Drag the four corners onto those of the wall."),
    !bench.corners?.isNew && button(".quiet", () => bench.placeCorners(true), "Mark another façade"),
    button("", () => bench.useTool("select"), "Cancel"),
    button(".primary", () => bench.applyCorners(), "Apply", kbd("↵")),
  ];
}

function measuring(bench) {
  const cancel = button("", () => bench.useTool("select"), "Cancel");
  if (!bench.line?.done) return [h("p", null, "Drag along something whose length you know, such as a door."), cancel];
  const metres = h("input.metres", { type: "number", min: 0.01, step: "any", required: true, "aria-label": "Metres" });
  function onsubmit(event) {
    event.preventDefault();
    bench.setLength(metres.valueAsNumber);
  }
  return [h("p", null, "How long is that line?"), h("form.row", { onsubmit }, metres, "metres", cancel, h("button.primary", null, "Set"))];
}

function proposing(bench) {
  return [
    h("p", null, `${counted(bench.proposals.length, "more place")} like it. Click any that is wrong to drop it.`),
    button("", () => bench.set({ proposals: null }), "Dismiss"),
    button(".primary", () => bench.acceptProposals(), "Accept all", kbd("A")),
  ];
}

const BARS = { select: selecting, draw: drawing, corners: cornering, measure: measuring };

export function bottomBar(bench) {
  if (bench.finding) return loading("Looking for others like it on this façade…");
  return bench.proposals && ["select", "draw"].includes(bench.tool) ? proposing(bench) : BARS[bench.tool](bench);
}
