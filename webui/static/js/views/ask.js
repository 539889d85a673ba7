// Asking by a picture from outside the library. Its own windows are offered, or the user draws a box.

import { call } from "../api.js";
import { button, h, icon, kbd, redraw, s } from "../dom.js";
import { shortcuts } from "../keys.js";
import { modeChoice, searchPicture } from "../parts/asking.js";
import { claimDrops, fileButton } from "../parts/drops.js";
import { cornersOf, halo, pointsText } from "../parts/shapes.js";
import { Stage, boxGesture } from "../parts/stage.js";
import { attempt, later } from "../parts/states.js";
import { counted } from "../words.js";

function chooser(file, { size, boxes, picture }, signal) {
  const stage = new Stage(`${file.name}, with its windows outlined`, signal);
  const outlines = s("g");
  let chosen = boxes[0] ?? [0, 0, ...size];

  function draw(shown = chosen) {
    const outline = (box, place) => s("polygon.outline.window", { points: pointsText(cornersOf(box)), "data-place": place });
    redraw(outlines, halo(boxes.map(cornersOf)), boxes.map(outline), s("polygon.outline.selected", { points: pointsText(cornersOf(shown)) }));
  }
  const choose = (box) => draw((chosen = box ?? chosen));
  const step = (by) => choose(boxes.at((boxes.indexOf(chosen) + by) % boxes.length));
  stage.onPress = ({ target }, point) => ({
    ...boxGesture(point, size, (box) => draw(box ?? chosen), choose),
    click: () => choose(boxes[target.dataset.place]),
  });
  stage.element.dataset.tool = "draw";
  stage.content.append(s("image", { href: picture, width: size[0], height: size[1], preserveAspectRatio: "none" }), outlines);
  stage.fit([0, 0, ...size]);
  draw();

  const search = button(".primary", attempt(() => searchPicture(file, chosen, {})), icon("search"), "Find windows like this", kbd("↵"));
  shortcuts(signal, [
    { keys: ["ArrowRight"], says: "Next window", run: () => step(1) },
    { keys: ["ArrowLeft"], says: "Previous window", run: () => step(-1) },
    { keys: ["Enter"], says: "Search", run: () => search.click() },
  ]);
  const found = boxes.length ? `${counted(boxes.length, "window")} found. Click one, or draw a box.` : "No window was found. Draw a box, or use the whole picture.";
  return h("div.asking", null, stage.element, h("div.actions", null, h("p", null, found), modeChoice(), search));
}

export async function askView({ signal }) {
  const place = h("div");
  const another = h("div.row.tools");
  let shown = new AbortController();
  signal.addEventListener("abort", () => shown.abort());
  const choice = (selector, label) => fileButton(selector, label, {}, ([file]) => take(file));

  function take(file) {
    shown.abort();
    const own = (shown = new AbortController()).signal;
    redraw(another, choice("", "Another picture"));
    document.activeElement.blur(); // so that Enter searches
    redraw(place, later("Looking for its windows…", async () => chooser(file, await call("POST", "/offers", { body: file, signal: own }), own)));
  }

  claimDrops(signal, take);
  place.append(
    h(
      "div.dropzone",
      null,
      icon("picture"),
      h("h2", null, "Drop a picture here"),
      h("p", null, "A photo, a scan from a book, or a single window. You choose the window on it next."),
      h("div.row", null, choice(".primary", "Choose a picture")),
    ),
  );
  const heading = h("div.heading", null, h("h1", null, "Search from a picture"), h("p.muted", null, "It is not added to the library"), another);
  return { title: "Search from a picture", element: h("div.page", null, heading, place) };
}
