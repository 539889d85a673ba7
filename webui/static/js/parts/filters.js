// Filters, in the API's flat text form: { floors: "3..5", "fields.district": "Old Town" }.

import { get } from "../api.js";
import { button, h, icon, select } from "../dom.js";
import { capital } from "../words.js";
import { openDialog } from "./dialog.js";
import { attempt } from "./states.js";

export const FIELD = "fields.";
const TITLES = {
  folder: "Folder",
  floors: "Floors",
  window_count: "Windows",
  window_to_wall: "Window-to-wall %",
  date: "Date",
  photo_id: "Photo",
  facade_id: "Façade",
};

export const filtersIn = (query) =>
  Object.fromEntries(Object.entries(query).filter(([name]) => Object.hasOwn(TITLES, name) || name.startsWith(FIELD)));

export const titleOf = (name) => TITLES[name] ?? capital(name.slice(FIELD.length));

// A ratio is a share in the API and a percentage on the page.
const scaled = (name, end, factor) => (name === "window_to_wall" && end ? String(+(end * factor).toFixed(6)) : end);

function endsOf(name, text = "") {
  const [low, high = low] = text.split("..");
  return [low, high].map((end) => scaled(name, end, 100));
}

function phrase(name, text) {
  if (name === "folder") return text.split(/[\\/]/).at(-1) || text;
  const [low, high] = endsOf(name, text);
  if (low === high) return low;
  return low && high ? `${low}–${high}` : low ? `from ${low}` : `up to ${high}`;
}

function rangeControl(name, text, kind) {
  const inputs = ["from", "to"].map((word, side) =>
    h("input", { "aria-label": `${titleOf(name)} ${word}`, placeholder: word, value: endsOf(name, text)[side], ...kind }),
  );
  const read = () => {
    const [low, high] = inputs.map((input) => scaled(name, input.value.trim(), 0.01));
    return low === high ? low : `${low}..${high}`;
  };
  return { name, read, element: h("div.pair", null, inputs) };
}

function textControl(name, text, values, number) {
  const input = h("input", { "aria-label": titleOf(name), placeholder: "any", value: text, list: `values-${number}` });
  const offered = h("datalist", { id: `values-${number}` }, values.map((value) => h("option", { value })));
  return { name, read: () => input.value.trim(), element: h("div", null, input, offered) };
}

function folderControl(folders, path = "") {
  const options = new Map([["", "All folders"], [path, phrase("folder", path) || "All folders"]]);
  folders.forEach((folder) => options.set(folder.path, folder.name));
  const element = select("Folder", [...options], path);
  return { name: "folder", read: () => element.value, element };
}

async function edit(filters, apply) {
  const { folders, fields } = await get("/choices");
  const number = { type: "number", step: "any" };
  const date = { pattern: String.raw`\d{4}(-\d\d(-\d\d)?)?`, title: "2024, 2024-05 or 2024-05-31" };
  const controls = [
    folderControl(folders, filters.folder),
    ...["floors", "window_count", "window_to_wall"].map((name) => rangeControl(name, filters[name], { ...number, min: 0 })),
    rangeControl("date", filters.date, date),
    ...Object.entries(fields).map(([field, values], place) =>
      values.every((value) => /^[-+]?\d+([.,]\d+)?$/.test(value))
        ? rangeControl(FIELD + field, filters[FIELD + field], number)
        : textControl(FIELD + field, filters[FIELD + field], values, place),
    ),
  ];
  function finish(chosen) {
    dialog.close();
    apply(Object.fromEntries(Object.entries(chosen).filter(([, text]) => text)));
  }
  function onsubmit(event) {
    event.preventDefault();
    finish({ ...filters, ...Object.fromEntries(controls.map(({ name, read }) => [name, read()])) });
  }
  const dialog = openDialog(
    "Filter",
    h(
      "form.stack",
      { onsubmit },
      h("div.form", null, controls.map(({ name, element }) => [h("span", null, titleOf(name)), element])),
      h("p.muted.small", null, "A date is written 2024, 2024-05 or 2024-05-31."),
      h("div.row.end", null, button(".quiet", () => finish({}), "Clear all"), h("button.primary", null, "Apply")),
    ),
  );
}

/** A chip for each filter in force. A click takes it away. */
export function filterChips(filters, apply) {
  return Object.entries(filters).map(([name, text]) => {
    const { [name]: _, ...rest } = filters;
    const words = `${titleOf(name)}: ${phrase(name, text)}`;
    const properties = { type: "button", "aria-label": `Remove the filter ${words}`, onclick: () => apply(rest) };
    return h("button.chip", properties, h("span", null, words), icon("no"));
  });
}

export const filterBar = (filters, apply) => [
  filterChips(filters, apply),
  button("", attempt(() => edit(filters, apply)), icon("filter"), "Filter"),
];
