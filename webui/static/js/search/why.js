// Why this hit: both graphs on their windows with the best paths, and what each kind of likeness counts for.

import { get } from "../api.js";
import { h } from "../dom.js";
import { openDialog } from "../parts/dialog.js";
import { later } from "../parts/states.js";
import { capital, percent } from "../words.js";

const MEANINGS = { structure: "frames and glazing bars, as lines", appearance: "colour, material and ornament" };

function explanation({ svg, value, shares, similarity }) {
  const row = (kind) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, capital(kind), h("small", null, MEANINGS[kind])),
      h("td", null, h("span.bar", { style: { "--share": shares[kind] ?? 0 } }), percent(shares[kind] ?? 0)),
      h("td", null, similarity[kind]?.toFixed(2) ?? "–"),
    );
  const columns = ["Compared by", "Share in this search", "Likeness, up to 1"].map((title) => h("th", { scope: "col" }, title));
  return h(
    "div.stack",
    null,
    h("img.why", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: "The two windows, with their matching paths in colour" }),
    h("p.muted.small", null, `Left, the nearest of your yeses; right, the hit. Lines of one colour are a pair of paths that match. All such pairs add up to a kernel value of ${value.toFixed(2)}.`),
    h("table.shares", null, h("thead", null, h("tr", null, columns)), h("tbody", null, Object.keys(MEANINGS).map(row))),
  );
}

export function showWhy(session, item) {
  const content = later("Tracing the paths…", () => get(`/sessions/${session.id}/explain/${item.id}`).then(explanation));
  openDialog("Why this hit", content).classList.add("wide");
}
