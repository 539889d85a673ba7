// What every page of a session shares: its name, its tabs, its filters, and the hit in focus.

import { call, get } from "../api.js";
import { h, redraw } from "../dom.js";
import { filterBar } from "../parts/filters.js";
import { complain } from "../parts/states.js";
import { reload } from "../router.js";
import { sessionName } from "../words.js";
import { saved, tally } from "./labels.js";

const TABS = [["", "Ranking"], ["/matches", "Matches"], ["/check", "Check"], ["/labels", "Labels"]];

export const loadSession = (id, signal) => saved().then(() => get(`/sessions/${id}`, {}, signal));

export function framed(board, tab, ready) {
  const { session, labels } = board;
  const path = `/sessions/${session.id}`;
  const change = (json) => call("PATCH", path, { json });
  const heading = h("h1.unseen", null, sessionName(session));

  async function rename({ target }) {
    session.name = (await change({ name: target.value })).name;
    heading.textContent = sessionName(session);
    document.title = `${sessionName(session)} · muntin`;
  }
  const name = h("input.name", {
    "aria-label": "Name of this search",
    placeholder: "Name this search",
    maxlength: 200,
    value: session.name,
    onchange: (event) => rename(event).catch(complain),
    onkeydown(event) {
      if (event.key !== "Enter") return;
      event.preventDefault();
      event.target.blur();
      board.focus(board.current, false);
    },
  });

  const counts = h("div");
  const count = () => redraw(counts, tally(labels.counts()));
  labels.addEventListener("change", count);
  count();
  const link = ([ending, title]) => h("a", { href: path + ending, "aria-current": ending === tab ? "page" : null }, title);
  const element = h(
    "div.page.session",
    null,
    h(
      "div.heading",
      null,
      heading,
      name,
      counts,
      h(
        "div.row.tools",
        null,
        filterBar(session.filters, (filters) => change({ filters }).then(reload, complain)),
        h("nav.segments", { "aria-label": "This search" }, TABS.map(link)),
      ),
    ),
    h("div.beside", null, board.element, board.panel.element),
  );
  return { title: sessionName(session), element, ready };
}
