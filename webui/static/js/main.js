import { address } from "./api.js";
import { showHelp } from "./keys.js";
import { watchActivity } from "./parts/activity.js";
import { acceptDrops } from "./parts/drops.js";
import { filtersIn } from "./parts/filters.js";
import { start } from "./router.js";

const FILTERED = ["facades", "photos", "types"];
const REST_AFTER_MS = 3000; // the other views' scripts must not hold up the first screen
const ROUTES = [
  [/^\/$/, "facades", "./views/galleries.js", "facadesView"],
  [/^\/add$/, "add", "./views/add.js", "addView"],
  [/^\/ask$/, "sessions", "./views/ask.js", "askView"],
  [/^\/facades\/(\d+)$/, "facades", "./workbench/view.js", "facadeView"],
  [/^\/photos$/, "photos", "./views/galleries.js", "photosView"],
  [/^\/photos\/(\d+)$/, "photos", "./workbench/view.js", "photoView"],
  [/^\/sessions$/, "sessions", "./views/sessions.js", "sessionsView"],
  [/^\/sessions\/(\d+)$/, "sessions", "./search/round.js", "roundView"],
  [/^\/sessions\/(\d+)\/check$/, "sessions", "./search/check.js", "checkView"],
  [/^\/sessions\/(\d+)\/labels$/, "sessions", "./search/lists.js", "labelsView"],
  [/^\/sessions\/(\d+)\/matches$/, "sessions", "./search/lists.js", "matchesView"],
  [/^\/types$/, "types", "./views/types.js", "typesView"],
  [/^\/types\/(\d+)$/, "types", "./views/types.js", "typeView"],
];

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
start(ROUTES.map(([pattern, section, module, name]) => [pattern, section, async (given) => (await import(module))[name](given)]));
setTimeout(() => Promise.allSettled(ROUTES.map(([, , module]) => import(module))), REST_AFTER_MS);
