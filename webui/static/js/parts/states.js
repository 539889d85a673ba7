// Empty, loading and failed: what a view shows when it has nothing else.

import { button, h, icon, iconButton } from "../dom.js";

const NOTICE_MS = 9000;

export const empty = (title, text, ...actions) =>
  h("div.state", null, icon("window"), h("h2", null, title), h("p", null, text), h("div.row", null, actions));

export const loading = (text) => h("p.loading", { role: "status" }, h("span.spinner"), text);

export function failure(error, retry, heading = "h2") {
  const gone = error.status === 404;
  return h(
    "div.state",
    { role: "alert" },
    h(heading, null, gone ? "Not in this library" : "That did not work"),
    h("p", null, error.message),
    h("div.row", null, !gone && button(".primary", retry, "Try again"), heading === "h1" && h("a.button", { href: "/" }, "All façades")),
  );
}

export function notify(text, kind = "plain") {
  const notices = document.getElementById("notices");
  const notice = h(`div.notice.${kind}`, null, h("span", null, text), iconButton("no", "Dismiss", () => notice.remove()));
  [...notices.children].find((earlier) => earlier.textContent === text)?.remove();
  notices.append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

export function complain(error) {
  if (error.name !== "AbortError") notify(error.message, "problem");
}

/** A listener that shows its control as busy while it works, and its failure as a notice. */
export const attempt = (work) => async (event) => {
  const control = event?.currentTarget instanceof Element ? event.currentTarget : null;
  if (control?.classList.contains("working")) return;
  control?.classList.add("working");
  try {
    await work(event);
  } catch (error) {
    complain(error);
  } finally {
    control?.classList.remove("working");
  }
};

/** A place that is filled when `make` resolves. */
export function later(text, make) {
  const place = h("div");
  async function fill() {
    place.replaceChildren(loading(text));
    place.replaceChildren(await make().catch((error) => failure(error, fill)));
  }
  fill();
  return place;
}
