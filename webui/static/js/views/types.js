// Types: a way in for someone who has no example yet, and their counts against the user's fields.

import { address, get } from "../api.js";
import { button, h, icon, select } from "../dom.js";
import { searchWindows } from "../parts/asking.js";
import { filterBar, filterChips, filtersIn } from "../parts/filters.js";
import { paged } from "../parts/pager.js";
import { attempt, empty } from "../parts/states.js";
import { go } from "../router.js";
import { capital, counted, figure, percent } from "../words.js";

const COUNTS = ["6", "12", "24", "48"];

const crop = (window) => h("img", { src: window.picture, alt: "", loading: "lazy", decoding: "async" });

function typeCard({ number, count, typical: [example, ...others] }, total, grouping) {
  const search = attempt(() => searchWindows([example.id], filtersIn(grouping)));
  return h(
    "div.type",
    null,
    h(
      "a.mosaic",
      { href: address(`/types/${number}`, grouping), "aria-label": `All windows of type ${number}` },
      crop(example),
      others.map(crop),
    ),
    h(
      "div.spread",
      null,
      h("div", null, h("h2", null, `Type ${number}`), h("p.muted.small", null, `${counted(count, "window")} · ${percent(count / total)}`)),
      h("button", { type: "button", onclick: search, "aria-label": `Search for type ${number}` }, icon("search"), h("span.roomy", null, "Search")),
    ),
  );
}

async function countsTable(types, field, grouping, signal) {
  const row = ({ value, counts, total }) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, value ?? h("em", null, "not given")),
      h("td.total", null, figure(total)),
      counts.map((count) =>
        count
          ? h("td", { style: { "--share": count / total }, title: `${figure(count)} of ${figure(total)}` }, figure(count), h("small", null, percent(count / total)))
          : h("td.muted", null, "0"),
      ),
    );
  const head = ({ number, typical }) =>
    h("th", { scope: "col" }, h("a", { href: address(`/types/${number}`, grouping) }, crop(typical[0]), `Type ${number}`));
  const rows = h("tbody");
  const { footer } = await paged(rows, (page) => get("/types/counts", { ...grouping, field, ...page }, signal), row, { size: 60 });
  const columns = h("tr", null, h("th", { scope: "col" }, capital(field)), h("th.total", { scope: "col" }, "All windows"), types.map(head));
  return [
    h("div.scroller", { tabindex: 0, role: "region", "aria-label": `Types by ${field}` }, h("table.counts", null, h("thead", null, columns), rows)),
    footer,
    h("p.muted.small", null, "Each percentage is of all the windows in its row. Windows of one façade tend to share a type, so a few buildings can fill a cell."),
  ];
}

export async function typesView({ query, signal }) {
  const filters = filtersIn(query);
  const grouping = { ...filters, count: query.count };
  const change = (wanted) => go(address("/types", { count: query.count, field: query.field, ...wanted }));
  const [{ types, windows }, { fields }] = await Promise.all([get("/types", { ...grouping, embed: true }, signal), get("/choices", {}, signal)]);
  const against = [["", "Count by…"], ...Object.keys(fields).map((field) => [field, `By ${field}`])];
  const counts = [["", "Types: auto"], ...COUNTS.map((count) => [count, `Types: ${count}`])];

  let content = h("div.types", null, types.map((type) => typeCard(type, windows, grouping)));
  if (!types.length) {
    content = Object.keys(filters).length
      ? empty("No window passes these filters", "Widen them, or take them away.")
      : empty("No windows yet", "Types appear once there are windows to group.", h("a.button.primary", { href: "/add" }, "Add photos"));
  } else if (query.field) content = await countsTable(types, query.field, grouping, signal);

  const element = h(
    "div.page",
    null,
    h(
      "div.heading",
      null,
      h("h1", null, "Types"),
      h("p.muted", null, `${counted(windows, "window")} in ${counted(types.length, "type")}, grouped without labels`),
      h(
        "div.row.tools",
        null,
        filterBar(filters, change),
        select("Number of types", counts, query.count ?? "", (count) => change({ ...filters, count })),
        against.length > 1 && select("Count against a field", against, query.field ?? "", (field) => change({ ...filters, field })),
      ),
    ),
    content,
  );
  return { title: "Types", element };
}

export async function typeView({ id, query, signal }) {
  const filters = filtersIn(query);
  const grouping = { ...filters, count: query.count };
  const chosen = new Set();
  let example;
  const search = button(".primary", attempt(() => searchWindows(chosen.size ? [...chosen] : [example], filters)));
  const relabel = () => search.replaceChildren(icon("search"), chosen.size ? `Search by ${counted(chosen.size, "window")}` : "Search by the most typical");

  function member(window) {
    example ??= window.id;
    function onclick({ currentTarget }) {
      if (!chosen.delete(window.id)) chosen.add(window.id);
      currentTarget.ariaPressed = chosen.has(window.id);
      relabel();
    }
    const properties = { type: "button", "aria-pressed": false, "aria-label": `Window ${window.id} in ${window.name}`, title: window.name, onclick };
    return h("button.member", properties, crop(window), h("span.mark", null, icon("yes")));
  }

  const list = h("div.members");
  const load = (page) => get(`/types/${id}`, { ...grouping, embed: true, ...page }, signal);
  const { total, footer } = await paged(list, load, member, { size: 72 });
  relabel();
  const all = (wanted) => address("/types", { ...wanted, count: query.count });
  const element = h(
    "div.page",
    null,
    h(
      "div.heading.pinned",
      null,
      h("h1", null, `Type ${id}`),
      h("p.muted", null, `${counted(total, "window")}, the most typical first · pick any to search by them`),
      h("div.row.tools", null, filterChips(filters, (wanted) => go(all(wanted))), h("a.button", { href: all(filters) }, "All types"), search),
    ),
    list,
    footer,
  );
  return { title: `Type ${id}`, element };
}
