// A session's matches, confirmed apart from predicted, and all its labels.

import { download, get } from "../api.js";
import { button, h, icon } from "../dom.js";
import { paged } from "../parts/pager.js";
import { attempt } from "../parts/states.js";
import { reload } from "../router.js";
import { counted, figure, nounOf } from "../words.js";
import { Board } from "./board.js";
import { framed, loadSession } from "./frame.js";
import { ANSWERS } from "./labels.js";

const DOWNLOADS = [["csv", "CSV"], ["zip", "ZIP of crops"], ["plate", "Plate (PDF)"]];

async function part(board, name, title, about, load) {
  const grid = board.grid(title);
  const { total, footer } = await paged(grid, load, (item) => board.tile(item), { name, endless: false });
  const heading = h("div.spread", null, h("h2", null, title, h("span.muted", null, ` ${figure(total)}`)), h("p.muted.small", null, about));
  return { total, element: h(`section.${name}`, null, heading, total ? [grid, footer] : h("p.none", null, "None yet.")) };
}

export async function matchesView({ id, signal }) {
  const board = new Board(await loadSession(id, signal), signal);
  const pages = new Map(); // one answer holds a page of both parts
  const load = (name) => async (page) => {
    const key = `${page.offset}+${page.limit}`;
    if (page.offset || !pages.has(key)) pages.set(key, get(`/sessions/${id}/matches`, { ...page, embed: true }, signal));
    return (await pages.get(key))[name];
  };
  const parts = await Promise.all([
    part(board, "confirmed", "Confirmed", "You said yes", load("confirmed")),
    part(board, "predicted", "Predicted", "muntin says yes, the surest first", load("predicted")),
  ]);
  const total = parts[0].total + parts[1].total;
  const save = ([format, text]) => button("", attempt(() => download(`/sessions/${id}/export/${format}`)), icon("download"), text);
  const update = h("button.primary", { type: "button", hidden: true, onclick: reload }, "Update");
  board.labels.addEventListener("stored", () => (update.hidden = false));
  const checking = h("a", { href: `/sessions/${id}/check` }, "Check how many are wrong or missed");
  const summary = h("div", null, h("h2", null, `${counted(total, nounOf(board.session))} like this`), h("p.small", null, checking));
  board.element.append(h("div.panel.spread", null, summary, h("div.row", null, update, DOWNLOADS.map(save))), ...parts.map(({ element }) => element));
  return framed(board, "/matches", () => board.begin());
}

export async function labelsView({ id, signal }) {
  const board = new Board(await loadSession(id, signal), signal);
  const load = (answer) => (page) => get(`/sessions/${id}/labels`, { answer, embed: true, ...page }, signal);
  const about = (place) => (place ? "" : "The latest first. Any can be changed or withdrawn.");
  const parts = await Promise.all(ANSWERS.map(({ name, word }, place) => part(board, `said-${name}`, word, about(place), load(name))));
  board.element.append(...parts.map(({ element }) => element));
  return framed(board, "/labels", () => board.begin());
}
