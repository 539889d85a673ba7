// Beside the picture: the façade's figures, its model and derivation, and the façades most like it.

import { address, call, get } from "../api.js";
import { button, h, icon, modelDrawing, redraw, s } from "../dom.js";
import { searchFacades } from "../parts/asking.js";
import { confirmed } from "../parts/dialog.js";
import { filterChips } from "../parts/filters.js";
import { attempt, later } from "../parts/states.js";
import { go } from "../router.js";
import { capital, counted, percent } from "../words.js";
import { litRegions } from "./canvas.js";
import { derivationTree } from "./tree.js";

const SIMILAR = 6;

const facts = (pairs) =>
  h("dl.facts", null, pairs.filter(([, value]) => value).map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value))));

function figures(facade, windows) {
  const hidden = windows.filter(({ facade_id, state }) => facade_id === facade.id && state === "hidden").length;
  const tenths = (share) => `${(share * 100).toFixed(1)}%`;
  const whole = facade.window_to_wall !== null;
  return [
    facts([
      ["Floors", facade.floors && [facade.floors_at_least && h("small", null, "at least "), facade.floors]],
      ["Bays", facade.bays],
      ["Windows", [String(facade.window_count), hidden > 0 && h("small.note", null, `${hidden} of them hidden`)]],
      ["Symmetry", facade.symmetry !== null && percent(facade.symmetry)],
      ["Window-to-wall", whole ? tenths(facade.window_to_wall) : [tenths(facade.visible_window_to_wall), h("small.note", null, "of the part shown")]],
      ["Shop fronts", facade.shop_to_wall && tenths(facade.shop_to_wall)],
      ["Width", facade.width_metres && `${facade.width_metres.toFixed(1)} m`],
      ["Height", facade.height_metres && `${facade.height_metres.toFixed(1)} m`],
    ]),
    facade.cut.length > 0 && h("p.muted.small", null, `The photo cuts this façade off at the ${new Intl.ListFormat("en-GB").format(facade.cut)}.`),
  ];
}

function model(bench) {
  const { facade } = bench;
  const drawing = modelDrawing(facade.model_svg);
  const lit = drawing.appendChild(s("g"));
  const { width, height } = drawing.viewBox.baseVal;
  function light(regions) {
    redraw(lit, litRegions(regions, ([u, v]) => [u * width, v * height]));
    bench.dispatchEvent(new CustomEvent("light", { detail: regions }));
  }
  return h(
    "section.stack",
    null,
    h("div.spread", null, h("h2", null, "Model"), h("p.muted.small", null, "Point at a rule to light its regions")),
    drawing,
    derivationTree(facade.tree, light),
    h("details", null, h("summary", null, "As text"), h("pre", null, facade.model)),
  );
}

function similar({ facade, filters, signal }) {
  const link = (hit) =>
    h("a", { href: address(`/facades/${hit.id}`, filters), title: hit.name }, h("img", { src: hit.pictures.small, alt: hit.name, loading: "lazy" }));
  const strip = later("Comparing models…", async () => {
    const { hits } = await get(`/facades/${facade.id}/similar`, { ...filters, limit: SIMILAR }, signal);
    return hits.length ? h("div.similar", null, hits.map(link)) : h("p.muted", null, "There is no other façade to compare.");
  });
  const search = button("", attempt(() => searchFacades([facade.id], filters)), icon("search"), "Find more, with yes and no");
  return h("section.stack", null, h("h2", null, "Façades like this one"), strip, search);
}

async function removePhoto(photo) {
  const loss = await call("DELETE", `/photos/${photo.id}`, { query: { dry_run: true } });
  const text = `The library forgets it, with ${counted(loss.labels, "label")} and ${counted(loss.corrections, "correction")}. The file itself is kept.`;
  if (!(await confirmed(`Remove ${photo.name}?`, text, "Remove"))) return;
  await call("DELETE", `/photos/${photo.id}`);
  await go("/photos", { replace: true });
}

export function sidePanel(bench) {
  const { photo, facade, filters } = bench;
  const choice = ({ id, main }, place) => {
    const onclick = () => bench.set({ facadeId: id, tool: "select", corners: null, line: null });
    return h("button", { type: "button", "aria-pressed": id === facade.id, onclick }, main ? "Main façade" : `Façade ${place + 1}`);
  };
  const own = [...Object.entries(photo.fields).map(([name, value]) => [capital(name), value]), ["Date", photo.file_date?.slice(0, 10)]];
  const chips = filterChips(filters, (rest) => go(address(location.pathname, rest), { replace: true }));
  return [
    h(
      "section.stack",
      null,
      h("div", null, h("h1", { title: photo.path }, photo.name), h("p.muted.own", null, own.filter(([, value]) => value).map(([name, value]) => h("span", null, `${name} `, h("b", null, value))))),
      photo.facades.length > 1 && h("div.segments.wrapping", { role: "group", "aria-label": "Façade" }, photo.facades.map(choice)),
      facade ? figures(facade, photo.windows) : h("p", null, "No façade was found on this photo. You can mark one by its four corners."),
      !facade && button("", () => bench.useTool("corners"), icon("corners"), "Mark a façade"),
      chips.length > 0 && h("div.row", null, h("span.muted.small", null, "Searches keep to"), chips),
    ),
    facade && model(bench),
    facade?.window_count > 0 && similar(bench),
    h("section", null, button(".link.small", attempt(() => removePhoto(photo)), "Remove this photo from the library")),
  ];
}
