// A long list, a page at a time. Coming back to it loads as much as was there.

import { button, h } from "../dom.js";
import { remember } from "../router.js";
import { atLeast, counted } from "../words.js";
import { attempt } from "./states.js";

const MOST_AT_ONCE = 200;

/**
 * `load({ offset, limit })` gives { items, total }, and `draw(item)` an element for `list`.
 * Resolves to the total, the words to put before it if it is only a bound, and a footer that loads more: when it
 * scrolls into view if `endless`, else on a click.
 */
export async function paged(list, load, draw, { name = "shown", size = 24, endless = true } = {}) {
  let offset = 0;
  let total = Infinity;
  let bound = "";
  const seen = new Set();
  const more = button("", attempt(() => extend(size)));
  const footer = h("div.more", null, more);
  const watcher = new IntersectionObserver((seenAt) => seenAt.at(-1).isIntersecting && more.click(), { rootMargin: "300px" });

  async function extend(limit) {
    const page = await load({ offset, limit });
    // The list may have shifted meanwhile, while photos are indexed.
    list.append(...page.items.filter(({ id }) => id === undefined || (!seen.has(id) && seen.add(id))).map(draw));
    [offset, total, bound] = [offset + limit, page.total, atLeast(page.total_at_least)];
    footer.hidden = offset >= total;
    more.textContent = `Show more (${bound}${counted(Math.max(total - offset, 0), "left", "left")})`;
    if (list.isConnected) remember({ [name]: offset });
    watcher.disconnect();
    if (endless && !footer.hidden) watcher.observe(footer);
  }

  const wanted = history.state?.[name] ?? size;
  while (offset < Math.min(wanted, total)) await extend(Math.min(wanted - offset, MOST_AT_ONCE));
  return { total, bound, footer };
}
