import { address } from "./api.js";
import { showHelp } from "./keys.js";
import { watchActivity } from "./parts/activity.js";
import { acceptDrops } from "./parts/drops.js";
import { filtersIn } from "./parts/filters.js";
import { start } from "./router.js";
import { checkView } from "./search/check.js";
import { labelsView, matchesView } from "./search/lists.js";
import { roundView } from "./search/round.js";
import { addView } from "./views/add.js";
import { askView } from "./views/ask.js";
import { facadesView, photosView } from "./views/galleries.js";
import { sessionsView } from "./views/sessions.js";
import { typeView, typesView } from "./views/types.js";
import { facadeView, photoView } from "./workbench/view.js";

const FILTERED = ["facades", "photos", "types"];

// The filters follow the user from one way of browsing to the next.
addEventListener("view", ({ detail: { section, query } }) => {
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
    if (FILTERED.includes(link.dataset.section)) link.setAttribute("href", address(link.pathname, filtersIn(query)));
  }
});

document.getElementById("help").addEventListener("click", showHelp);
acceptDrops();
watchActivity(document.getElementById("activity"));
start([
  [/^\/$/, "facades", facadesView],
  [/^\/facades\/(\d+)$/, "facades", facadeView],
  [/^\/photos$/, "photos", photosView],
  [/^\/photos\/(\d+)$/, "photos", photoView],
  [/^\/types$/, "types", typesView],
  [/^\/types\/(\d+)$/, "types", typeView],
  [/^\/ask$/, "sessions", askView],
  [/^\/sessions$/, "sessions", sessionsView],
  [/^\/sessions\/(\d+)$/, "sessions", roundView],
  [/^\/sessions\/(\d+)\/matches$/, "sessions", matchesView],
  [/^\/sessions\/(\d+)\/check$/, "sessions", checkView],
  [/^\/sessions\/(\d+)\/labels$/, "sessions", labelsView],
  [/^\/add$/, "add", addView],
]);
