// The library's exports as downloads.

import { download } from "../api.js";
import { button, h, icon } from "../dom.js";
import { attempt } from "./states.js";

const FORMATS = [
  ["facades", "Façades", "CSV: floors, bays, ratios and your fields"],
  ["windows", "Windows", "CSV: one row for each window"],
  ["buildings", "Buildings", "CSV: photos grouped by folder"],
  ["geojson", "Map", "GeoJSON: where the photos were taken"],
  ["rectified", "Façades head-on", "ZIP of pictures"],
  ["crops", "Window crops", "ZIP of pictures"],
  ["svg", "Elevations", "ZIP of the models as SVG drawings"],
  ["models", "Models", "JSON: rules and derivation trees"],
  ["coco", "COCO", "JSON: boxes for training"],
  ["yolo", "YOLO", "ZIP of boxes for training"],
];

export function exportChoices(filters = {}) {
  const hidden = h("input", { type: "checkbox" });
  const choice = ([format, title, text]) =>
    button(
      ".choice",
      attempt(() => download(`/export/${format}`, { ...filters, hidden: hidden.checked })),
      icon("download"),
      h("span", null, h("strong", null, title), h("small", null, text)),
    );
  return [
    h("div.choices", null, FORMATS.map(choice)),
    h("label.row.small", null, hidden, "Include hidden windows, those expected behind a tree or a van"),
  ];
}
