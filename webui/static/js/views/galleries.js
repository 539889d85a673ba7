// Browsing: the façades with their models, and the photos with their windows.

import { address, get } from "../api.js";
import { button, h, icon, modelDrawing, redraw, s, select } from "../dom.js";
import { activity, isBusy, onActivity } from "../parts/activity.js";
import { searchWindows } from "../parts/asking.js";
import { openDialog } from "../parts/dialog.js";
import { photoButtons } from "../parts/drops.js";
import { exportChoices } from "../parts/exports.js";
import { FIELD, filterBar, filtersIn, titleOf } from "../parts/filters.js";
import { paged } from "../parts/pager.js";
import { clamp, pointsText } from "../parts/shapes.js";
import { attempt, empty } from "../parts/states.js";
import { walkThrough } from "../parts/walk.js";
import { go, reload } from "../router.js";
import { counted, facadeLine, fieldsLine, figure } from "../words.js";

const PHOTO_SORTS = [["", "In the order added"], ["-id", "Last added first"], ["path", "By file name"], ["date", "Oldest first"], ["-date", "Newest first"]];
const FACADE_SORTS = [
  ...PHOTO_SORTS,
  ["-floors", "Most floors"],
  ["floors", "Fewest floors"],
  ["-window_count", "Most windows"],
  ["window_count", "Fewest windows"],
  ["-window_to_wall", "Highest window-to-wall"],
  ["window_to_wall", "Lowest window-to-wall"],
];

const proportions = (width, height) => ({ "--aspect": clamp(width / height, 0.6, 2.4) });

function facadeCard(facade, filters) {
  return h(
    "a.card",
    { href: address(`/facades/${facade.id}`, filters), style: proportions(...facade.size) },
    h("img.picture", { src: facade.pictures.small, alt: "", loading: "lazy", decoding: "async" }),
    h(
      "div.caption",
      null,
      modelDrawing(facade.model_svg, true),
      h("div", null, h("strong", null, facade.name), h("span", null, facadeLine(facade)), h("span", null, fieldsLine(facade.fields))),
    ),
  );
}

function photoCard(photo, filters) {
  const outline = ({ id, corners, state }) => {
    const onclick = attempt(async (event) => {
      event.preventDefault();
      await searchWindows([id], filters);
    });
    const searchable = state === "window";
    const title = s("title", null, searchable ? "Find windows like this" : "A hidden window");
    return s(`polygon.outline.${state}`, { points: pointsText(corners), onclick: searchable ? onclick : null }, title);
  };
  const frame = { viewBox: `0 0 ${photo.width} ${photo.height}`, preserveAspectRatio: "xMidYMid slice", "aria-hidden": true };
  return h(
    "a.card",
    { href: address(`/photos/${photo.id}`, filters), style: proportions(photo.width, photo.height) },
    h(
      "div.picture",
      null,
      h("img", { src: photo.pictures.small, alt: "", loading: "lazy", decoding: "async" }),
      s("svg", frame, photo.windows.map(outline)),
    ),
    h("div.caption", null, h("div", null, h("strong", null, photo.name), h("span", null, counted(photo.windows.length, "window")))),
  );
}

function welcome() {
  const step = (title, text) => h("li", null, h("strong", null, title), text);
  return h(
    "div.welcome",
    null,
    h(
      "div.dropzone",
      null,
      icon("window"),
      h("h1", null, "Begin with some photos of buildings"),
      h("p", null, "Drop photos or a whole folder anywhere on this page. They are copied into your library, and go nowhere else."),
      h("div.row", null, photoButtons()),
    ),
    h(
      "ol.steps",
      null,
      step("Add", "muntin finds every window, and draws a model of each façade."),
      step("Browse and correct", "Fix only what it got wrong. The figures follow at once."),
      step("Search", "Pick a window, answer yes or no a few times, and get all that are like it."),
    ),
  );
}

function nothing(noun, filters, clear) {
  if (Object.keys(filters).length) {
    return empty(`No ${noun} passes these filters`, "Widen them, or take them away.", button(".primary", clear, "Clear the filters"));
  }
  if (isBusy()) return empty("The first photos are on their way", "They appear here as soon as they are indexed.");
  return empty("No façade was found", "You can mark one on a photo by its four corners.", h("a.button", { href: "/photos" }, "See the photos"));
}

async function gallery({ query, signal }, { title, noun, path, sorts, card, hint }) {
  const filters = filtersIn(query);
  const here = location.pathname;
  const change = (wanted, sort = query.sort) => go(address(here, { ...wanted, sort }));
  const list = h("div.gallery");
  const load = walkThrough(path, { ...filters, sort: query.sort });
  const [{ total, bound, footer }, { folders, fields }] = await Promise.all([
    paged(list, (page) => load(page, signal), (item) => card(item, filters)),
    get("/choices", {}, signal),
  ]);

  const news = h("span");
  const indexed = activity.indexing.indexed;
  onActivity(signal, () => {
    if (activity.indexing.indexed <= indexed) return;
    if (!total && !Object.keys(filters).length) reload();
    else if (!news.firstChild) redraw(news, button(".chip", reload, "Show the new photos"));
  });
  if (!folders.length && !isBusy()) return { title: "Welcome", element: welcome() };

  const ownSorts = Object.keys(fields).flatMap((field) => [
    [FIELD + field, `${titleOf(FIELD + field)}, rising`],
    [`-${FIELD}${field}`, `${titleOf(FIELD + field)}, falling`],
  ]);
  const exporting = () => openDialog(`Export ${bound}${counted(total, noun)}`, exportChoices(filters));
  const element = h(
    "div.page",
    null,
    h(
      "div.heading",
      null,
      h("h1", null, title),
      h("p.muted", null, `${bound}${figure(total)} ${Object.keys(filters).length ? "with these filters" : "in all"}`, hint && total > 0 && ` · ${hint}`),
      h(
        "div.row.tools",
        null,
        news,
        filterBar(filters, change),
        select("Sort", [...sorts, ...ownSorts], query.sort ?? "", (sort) => change(filters, sort)),
        total > 0 && button("", exporting, icon("download"), "Export"),
      ),
    ),
    total ? [list, footer] : nothing(noun, filters, () => change({})),
  );
  return { title, element };
}

export const facadesView = (context) =>
  gallery(context, { title: "Façades", noun: "façade", path: "/facades", sorts: FACADE_SORTS, card: facadeCard });

export const photosView = (context) =>
  gallery(context, { title: "Photos", noun: "photo", path: "/photos", sorts: PHOTO_SORTS, card: photoCard, hint: "click a window to find others like it" });
