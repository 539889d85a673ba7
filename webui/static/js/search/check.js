// The random check: a few answers on a blind sample estimate how many matches are wrong, and how many are missed.

import { get, post } from "../api.js";
import { button, h, redraw } from "../dom.js";
import { attempt, empty } from "../parts/states.js";
import { reload } from "../router.js";
import { figure, nounOf } from "../words.js";
import { Board } from "./board.js";
import { framed, loadSession } from "./frame.js";
import { saved } from "./labels.js";

const COUNT = 30;

function estimated(title, { value, low, high }) {
  const range = value === null ? "needs more answers" : `between ${figure(low)} and ${figure(high)}, at 95%`;
  return h("div.estimate", null, h("span", null, title), h("strong", null, value === null ? "–" : `about ${figure(Math.round(value))}`), h("span", null, range));
}

export async function checkView({ id, signal }) {
  const path = `/sessions/${id}`;
  const board = new Board(await loadSession(id, signal), signal);
  const { items, estimate } = await get(`${path}/check`, { embed: true }, signal);
  const draw = attempt(() => saved().then(() => post(`${path}/check`, { count: COUNT })).then(reload));
  const noun = nounOf(board.session);
  if (!items.length) {
    const text = `Answer ${COUNT} ${noun}s drawn at random from inside and outside the matches. muntin then estimates how many matches are wrong, and how many it has missed.`;
    board.element.append(
      estimate
        ? empty("There is nothing left to check", `Every ${noun} had a label when you asked.`, button("", draw, "Try again"))
        : empty("Is the search finished?", text, button(".primary", draw, "Draw a random sample")),
    );
    return framed(board, "/check");
  }

  const [figures, progress] = [h("div.estimates", { role: "status" }), h("p.muted.small")];
  function show({ wrong, missed }) {
    redraw(figures, estimated("Wrong among the predicted", wrong), estimated("Missed", missed));
    progress.textContent = `${items.filter((item) => board.labels.get(item.id) !== null).length} of ${items.length} answered`;
  }
  show(estimate);
  board.labels.addEventListener("stored", attempt(async () => show((await get(`${path}/estimate`, {}, signal)).estimate)));
  const grid = board.grid("Sample", "asks");
  grid.append(...items.map((item) => board.tile(item, { model: false })));
  board.element.append(
    h("div.panel.spread", null, figures, button("", draw, "Draw a new sample")),
    h("section", null, h("div.spread", null, h("h2", null, "Are these what you seek?"), progress), grid),
    h("p.muted.small", null, "The estimate is of the matches as they were when the sample was drawn. Your answers also teach the search."),
  );
  return framed(board, "/check", () => board.begin(grid));
}
