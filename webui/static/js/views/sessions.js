// The list of searches.

import { call, get } from "../api.js";
import { h, icon, iconButton } from "../dom.js";
import { confirmed } from "../parts/dialog.js";
import { paged } from "../parts/pager.js";
import { attempt, empty } from "../parts/states.js";
import { reload } from "../router.js";
import { tally } from "../search/labels.js";
import { capital, counted, figure, moment, nounOf, sessionName } from "../words.js";

function row(session) {
  const name = sessionName(session);
  const pictures = [...session.outside_examples, ...session.examples.map((item) => item.picture ?? item.pictures.small)];
  const remove = attempt(async () => {
    const labels = counted(Object.values(session.counts).reduce((sum, count) => sum + count), "label");
    if (!(await confirmed(`Delete “${name}”?`, `Its ${labels} will be lost. The photos stay.`, "Delete"))) return;
    await call("DELETE", `/sessions/${session.id}`);
    await reload();
  });
  return h(
    "li",
    null,
    h(
      "a",
      { href: `/sessions/${session.id}` },
      h("div.cover", null, pictures.slice(0, 1).map((src) => h("img", { src, alt: "", loading: "lazy" }))),
      h("div", null, h("h2", null, name), h("p.muted.small", null, `${capital(nounOf(session))}s · ${moment(session.updated)}`), tally(session.counts)),
    ),
    iconButton("trash", `Delete ${name}`, remove),
  );
}

export async function sessionsView({ signal }) {
  const list = h("ul.sessions");
  const { total, footer } = await paged(list, (page) => get("/sessions", page, signal), row);
  const ways = [h("a.button", { href: "/photos" }, "Pick a window"), h("a.button", { href: "/types" }, "See the types")];
  const element = h(
    "div.page",
    null,
    h(
      "div.heading",
      null,
      h("h1", null, "Searches"),
      total > 0 && h("p.muted", null, `${figure(total)} in all, the latest first`),
      h("div.row.tools", null, h("a.button.primary", { href: "/ask" }, icon("picture"), "Search from a picture")),
    ),
    total ? [list, footer] : empty("No searches yet", "A search starts from one window, and learns from your yes and no. Each is kept here.", ways),
  );
  return { title: "Searches", element };
}
