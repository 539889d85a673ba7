// Boxes are [x, y, width, height], and points [x, y].

import { s } from "../dom.js";

export const cornersOf = ([x, y, width, height]) => [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
export const pointsText = (points) => points.map((point) => point.join(",")).join(" ");
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const inside = (point, size) => point.map((value, axis) => clamp(value, 0, size[axis]));

/** A dark line to lay under outlines, so that they show on a wall of any colour. */
export const halo = (shapes) => s("path.halo", { d: shapes.map((points) => `M${pointsText(points)}Z`).join("") });

export function boundsOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

/** The perspective map from the unit square to a quadrilateral, given clockwise from its top left corner. */
export function projection([[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const [skewX, skewY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const divisor = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (skewX * (y3 - y2) - (x3 - x2) * skewY) / divisor;
  const k = ((x1 - x2) * skewY - skewX * (y1 - y2)) / divisor;
  const along = (first, right, below, u, v) =>
    ((right * (1 + g) - first) * u + (below * (1 + k) - first) * v + first) / (g * u + k * v + 1);
  return ([u, v]) => [along(x0, x1, x3, u, v), along(y0, y1, y3, u, v)];
}
