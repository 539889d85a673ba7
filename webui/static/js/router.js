// Shows the view of the address, and keeps the browser's history true.

import { failure } from "./parts/states.js";

const main = document.getElementById("view");
let routes = [];
let leaving = new AbortController();

/** Keep something with this entry of the history, for when the user comes back to it. */
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

export function go(url, { replace = false } = {}) {
  if (replace) history.replaceState({}, "", url);
  else {
    remember({ scroll: scrollY });
    history.pushState({}, "", url);
  }
  return show();
}

export function reload() {
  remember({ scroll: scrollY });
  return show();
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [pattern, section, view] = routes.find(([candidate]) => candidate.test(location.pathname));
  const query = Object.fromEntries(new URLSearchParams(location.search));
  const id = Number(location.pathname.match(pattern)[1]);
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  dispatchEvent(new CustomEvent("view", { detail: { section, query } }));
  main.setAttribute("aria-busy", "true");
  const shown = await view({ id, query, signal }).catch((error) => ({ title: "Error", element: failure(error, show, "h1") }));
  if (signal.aborted) return;
  document.title = `${shown.title} · muntin`;
  main.replaceChildren(shown.element);
  main.setAttribute("aria-busy", "false");
  main.focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
  shown.ready?.();
}

function follow(event) {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.defaultPrevented || event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href, { replace: link.href === location.href });
}

/** A route is a pattern, its section of the navigation, and an async view that gives { title, element, ready }. */
export function start(given) {
  routes = given;
  history.scrollRestoration = "manual";
  addEventListener("click", follow);
  addEventListener("popstate", show);
  show();
}
