// What the stage shows: the layer's picture, and over it the windows and whatever a tool is doing.

import { h, modelDrawing, redraw, s } from "../dom.js";
import { boundsOf, cornersOf, halo, pointsText } from "../parts/shapes.js";
import { loading, notify } from "../parts/states.js";

export const MAPS = {
  tree: "Place in the tree",
  profiles: "Profile peaks",
  similarity: "Similarity",
  cascade: "Haar cascade",
  likelihood: "Likelihood map",
  network: "Network",
};
const SHARP_FROM = 1500; // screen pixels across the picture, beyond which the large one is fetched
// A box's handles, as the shares of its width and height at which they sit.
const GRIPS = [[0, 0], [0.5, 0], [1, 0], [1, 0.5], [1, 1], [0.5, 1], [0, 1], [0, 0.5]];

const polygon = (classes, points, properties) => s(`polygon.${classes}`, { points: pointsText(points), ...properties });
const handle = (point, properties) =>
  s("g.handle", { transform: `translate(${point})`, ...properties }, s("circle.reach", { r: 11 }), s("circle", { r: 4.5 }));

/** The outlines of a derivation's regions, which are x0, y0, x1, y1 in the unit square. */
export const litRegions = (regions, fromUnit) =>
  regions.map(([x0, y0, x1, y1]) => polygon("lit", cornersOf([x0, y0, x1 - x0, y1 - y0]).map(fromUnit)));

function windowShapes(bench) {
  const { space, selected, drafts } = bench;
  const shapeOf = (window) => (drafts.has(window.id) ? cornersOf(drafts.get(window.id)) : space.shapeOf(window));
  const outline = (window) => {
    const classes = `outline.${window.state}${selected.includes(window.id) ? ".selected" : ""}`;
    return polygon(classes, shapeOf(window), { "data-window": window.id });
  };
  return [halo(space.windows.filter(({ state }) => state === "window").map(shapeOf)), space.windows.map(outline)];
}

function toolShapes(bench, onFacade) {
  const { window, space, sketch, corners, line, proposals } = bench;
  const box = window && (bench.drafts.get(window.id) ?? space.boxOf(window));
  return [
    proposals && halo(proposals.map((place) => onFacade(place.facade_box))),
    proposals?.map((place, number) => polygon("outline.proposal", onFacade(place.facade_box), { "data-proposal": number })),
    box && GRIPS.map(([u, v]) => handle([box[0] + u * box[2], box[1] + v * box[3]], { "data-grip": `${u} ${v}` })),
    sketch && polygon("outline.selected", cornersOf(sketch)),
    corners && [polygon("frame.active", corners.points), corners.points.map((point, number) => handle(point, { "data-corner": number }))],
    line && [s("polyline.frame.active", { points: pointsText([line.start, line.end]) }), handle(line.start), handle(line.end)],
  ];
}

export function showOn(stage, bench) {
  const [picture, layer, shapes, lit] = [s("g"), s("g"), s("g"), s("g")];
  const waiting = h("div.waiting", { hidden: true }, loading("Computing the maps…"));
  stage.content.append(picture, layer, shapes, lit);
  stage.element.append(waiting);
  const drawn = {};
  const differs = (name, value) => drawn[name] !== (drawn[name] = value);
  const image = (href, properties) =>
    s("image", { href, width: bench.space.size[0], height: bench.space.size[1], preserveAspectRatio: "none", ...properties });

  function drawLayer() {
    const { facade } = bench;
    const isMap = Object.hasOwn(MAPS, bench.layer);
    const content = isMap ? facade.maps.replace("{name}", bench.layer) : bench.layer === "model" ? facade.model_svg : "";
    layer.setAttribute("opacity", isMap ? bench.opacity : 1);
    if (!differs("layer", content + bench.space.size)) return;
    waiting.hidden = !isMap;
    const onload = () => (waiting.hidden = true);
    const onerror = () => (onload(), notify("This map could not be made.", "problem"));
    const model = bench.layer === "model" && modelDrawing(content, true);
    if (model) ["width", "height"].forEach((name, axis) => model.setAttribute(name, facade.size[axis]));
    redraw(layer, model, isMap && image(content, { onload, onerror }));
  }

  function drawShapes() {
    const { facade, photo, space, outlines } = bench;
    const onFacade = (box) => cornersOf(box).map(([x, y]) => space.fromUnit([x / facade.size[0], y / facade.size[1]]));
    const fittings = Object.entries(facade?.fittings ?? {}).map(([kind, boxes]) => boxes.map((box) => polygon(`fitting.${kind}`, onFacade(box))));
    const frames = bench.layer === "photo" && photo.facades.map((one) => polygon(one === facade ? "frame.own" : "frame", one.corners));
    redraw(shapes, outlines && !bench.corners && [frames, fittings, windowShapes(bench)], toolShapes(bench, onFacade));
  }

  function draw() {
    const { size, pictures } = bench.space;
    stage.element.dataset.tool = bench.tool;
    stage.element.dataset.layer = bench.layer;
    if (differs("picture", pictures.medium)) redraw(picture, image(pictures.medium, { onerror: () => notify("The photo’s file is out of reach.", "problem") }));
    if (differs("frame", `${pictures.medium} ${bench.corners?.isNew}`)) {
      stage.fit(boundsOf([[0, 0], size, ...(bench.corners?.points ?? [])]));
    }
    drawLayer();
    drawShapes();
  }

  stage.onZoom = () => {
    const { size, pictures } = bench.space;
    if (picture.children.length === 1 && Math.max(...size) * stage.zoom > SHARP_FROM) picture.append(image(pictures.large));
  };
  bench.addEventListener("change", draw);
  bench.addEventListener("drag", () => (drawShapes(), drawLayer()));
  bench.addEventListener("light", ({ detail }) => redraw(lit, litRegions(detail, bench.space.fromUnit)));
  draw();
}
