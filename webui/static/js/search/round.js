// The RETIN screen: the example at top left, the ranking above, the learner's questions below.

import { get } from "../api.js";
import { button, h, iconButton, kbd, redraw } from "../dom.js";
import { shortcuts } from "../keys.js";
import { attempt, empty } from "../parts/states.js";
import { nounOf, percent } from "../words.js";
import { Board } from "./board.js";
import { framed } from "./frame.js";
import { saved } from "./labels.js";

const HITS = 24;
const QUESTIONS = 8;
const FRESH_MS = 15_000; // a round that was fetched ahead is used for this long

export async function roundView({ id, signal }) {
  const query = { limit: HITS, fold: true, embed: true };
  const fetchRound = () => saved().then(() => get(`/sessions/${id}/round`, { ...query, questions: QUESTIONS }, signal));
  const first = await fetchRound();
  const board = new Board(first.session, signal);
  const { session, labels } = board;
  let shown;
  let ahead = null;
  let rounds = 0;

  // The parts that a round replaces. They are kept whole, so that undo can go back into an earlier round.
  function screenOf({ hits, more, questions, shares }) {
    const ranking = board.grid("Ranking");
    const asked = board.grid("Questions", "asks");
    const examples = session.examples.map((example) => hits.find((hit) => hit.id === example.id) ?? example);
    const seen = new Set();
    const tiles = (items) => items.filter((item) => !seen.has(item.id) && seen.add(item.id)).map((item) => board.tile(item));
    ranking.append(...session.outside_examples.map((src) => board.outsideTile(src)), ...tiles([...examples, ...hits]));
    asked.append(...questions.map((item) => board.tile(item, { model: false })));

    let offset = HITS;
    const extend = attempt(async () => {
      const page = await get(`/sessions/${id}/ranking`, { ...query, offset }, signal);
      ranking.append(...tiles(page.hits));
      offset += HITS;
      footer.hidden = !page.more;
    });
    const footer = h("div.more", { hidden: !more }, button("", extend, "Show more"));
    const none = !hits.length && empty(`No ${nounOf(session)} to rank`, "Widen the filters, or add photos.");
    const mix = Object.entries(shares).map(([kind, share]) => `${kind} ${percent(share)}`);
    return { ranking, asked, footer, none, mix: session.subject === "windows" ? `Compared by ${mix.join(", ")}` : "Compared by their models" };
  }

  const [above, below, mixture] = [h("div"), h("div"), h("p.muted.small")];
  function show(screen) {
    shown = screen;
    redraw(above, screen.ranking, screen.none, screen.footer);
    redraw(below, screen.asked.children.length ? screen.asked : h("p.muted", null, "There is nothing left to ask about."));
    mixture.textContent = screen.mix;
    board.element.dataset.round = ++rounds;
  }

  const advance = attempt(async () => {
    board.frozen = true;
    try {
      const usable = ahead?.given === labels.given && performance.now() - ahead.at < FRESH_MS;
      const round = (usable && (await ahead.round)) || (await fetchRound());
      ahead = null;
      labels.take(round.session.labels);
      show(screenOf(round));
      scrollTo(0, 0);
      board.begin(shown.asked);
    } finally {
      board.frozen = false;
    }
  });
  const next = button(".next", advance, "Next round", kbd("↵"));

  // The next round is fetched as soon as the last question is answered, while the hand moves to the key.
  labels.addEventListener("change", () => {
    const answered = !shown.asked.querySelector("[data-answer=none]");
    next.classList.toggle("primary", answered);
  });
  labels.addEventListener("stored", () => {
    if (board.frozen || !next.classList.contains("primary")) return;
    ahead = { given: labels.given, at: performance.now(), round: fetchRound().catch(() => null) };
  });

  board.screens = { keep: () => shown, restore: show };
  board.element.append(
    h("section.ranking", null, h("div.spread", null, h("h2", null, "Best first"), mixture), above),
    h(
      "section.questions",
      null,
      h(
        "div.spread",
        null,
        h("h2", null, "Are these what you seek?"),
        h("p.hints", null, kbd("Y"), " yes ", kbd("N"), " no ", kbd("C"), " can’t tell ", kbd("?"), " all keys"),
        h("div.row", null, iconButton("undo", "Undo", () => board.undo()), next),
      ),
      below,
    ),
  );
  show(screenOf(first));
  const swap = () => board.focus((shown.asked.contains(board.current) ? shown.ranking : shown.asked).querySelector(".tile[tabindex='0']"));
  shortcuts(signal, [
    { keys: ["Enter"], says: "Next round", run: () => next.click() },
    { keys: ["q"], says: "Jump between ranking and questions", run: swap },
  ]);
  return framed(board, "", () => board.begin(shown.asked));
}
