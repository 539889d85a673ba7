// What a press on the picture does, tool by tool. A gesture without `move` pans.

import { boundsOf, clamp, inside } from "../parts/shapes.js";
import { boxGesture } from "../parts/stage.js";

export const shifted = ([x, y, width, height], [dx, dy], size) =>
  [clamp(x + dx, 0, size[0] - width), clamp(y + dy, 0, size[1] - height), width, height];

function resized([x, y, width, height], grip, point) {
  const ends = [[x, y], [x + width, y + height]];
  grip.forEach((side, axis) => side !== 0.5 && (ends[side][axis] = point[axis]));
  return boundsOf(ends);
}

function reshaping(bench, boxAt) {
  const { id } = bench.window;
  const move = (point) => bench.drag({ drafts: bench.drafts.set(id, boxAt(point)) });
  const cancel = () => bench.drafts.delete(id) && bench.drag({});
  return { move, cancel, end: (point) => (Math.min(...boxAt(point).slice(2)) < 2 ? cancel() : bench.move(id, boxAt(point))) };
}

function selecting(bench, event, start) {
  const { window, space, selected } = bench;
  const box = window && (bench.drafts.get(window.id) ?? space.boxOf(window));
  const grip = event.target.closest("[data-grip]")?.dataset.grip.split(" ").map(Number);
  if (grip) return reshaping(bench, (point) => resized(box, grip, inside(point, space.size)));
  const pressed = space.windows.find(({ id }) => String(id) === event.target.dataset.window);
  if (!pressed) return { click: () => bench.set({ selected: [] }) };

  const others = selected.filter((id) => id !== pressed.id);
  const toggled = others.length < selected.length ? others : [...others, pressed.id];
  const adds = event.shiftKey || event.ctrlKey || event.metaKey;
  const click = () => bench.set({ selected: adds ? toggled : [pressed.id], facadeId: pressed.facade_id ?? bench.facadeId });
  // Only a selected window moves, so that panning across a façade never shifts one by accident.
  if (pressed !== window) return { click };
  return { click, ...reshaping(bench, ([x, y]) => shifted(box, [x - start[0], y - start[1]], space.size)) };
}

const drawing = (bench, event, start) =>
  boxGesture(start, bench.space.size, (sketch) => bench.drag({ sketch }), (box) => bench.add(box));

function cornering(bench, event) {
  const corner = event.target.closest("[data-corner]")?.dataset.corner;
  return corner && { move: (point) => bench.drag({ corners: { ...bench.corners, points: bench.corners.points.with(corner, point) } }) };
}

function measuring(bench, event, point) {
  const lineTo = (end) => ({ start: inside(point, bench.space.size), end: inside(end, bench.space.size) });
  return {
    move: (end) => bench.drag({ line: lineTo(end) }),
    end: (end) => bench.set({ line: { ...lineTo(end), done: true } }),
    cancel: () => bench.set({ line: null }),
  };
}

const GESTURES = { select: selecting, draw: drawing, corners: cornering, measure: measuring };

export function gestureOf(bench, event, point) {
  const { proposal } = event.target.dataset;
  return proposal ? { click: () => bench.dropProposal(Number(proposal)) } : GESTURES[bench.tool](bench, event, point);
}
