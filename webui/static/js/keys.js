// Keyboard shortcuts. The help is made from the same list, so it is never out of date.

import { h } from "./dom.js";
import { openDialog } from "./parts/dialog.js";

const SYMBOLS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const active = new Set([{ keys: ["?"], says: "Show this help", run: showHelp }]);

/** Each shortcut has `keys`, what it `says` in the help, and `run(event)`. They end with the signal. */
export function shortcuts(signal, list) {
  if (signal.aborted) return;
  list.forEach((shortcut) => active.add(shortcut));
  signal.addEventListener("abort", () => list.forEach((shortcut) => active.delete(shortcut)));
}

export function showHelp() {
  const [help, ...own] = active;
  const shown = (key) => h("kbd", null, SYMBOLS[key] ?? key.replace(/\b[a-z]$/, (letter) => letter.toUpperCase()));
  const rows = [...own, help].map(({ keys, says }) => [h("dt", null, keys.map(shown)), h("dd", null, says)]);
  const elsewhere = !own.length && h("p.muted", null, "Searches and façades have keys of their own. Press ? there.");
  openDialog("Keyboard", h("dl.keys", null, rows), elsewhere);
}

function belongsToControl({ target, key }) {
  if (target.closest("input:not([type=checkbox]), select, textarea") || document.querySelector("dialog[open]")) return true;
  return (key === "Enter" || key === " ") && Boolean(target.closest("a, button, summary, input"));
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || belongsToControl(event)) return;
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.key.length > 1 ? event.key : event.key.toLowerCase());
  const shortcut = [...active].find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  if (!event.repeat || shortcut.repeats) shortcut.run(event);
});
