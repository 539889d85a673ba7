// Stepping from one façade or photo to the next, in the order of the gallery that the user came from.

import { address, get } from "../api.js";
import { h, iconButton } from "../dom.js";
import { shortcuts } from "../keys.js";
import { go } from "../router.js";
import { atLeast, figure } from "../words.js";
import { attempt } from "./states.js";

let walk = null;

/** The loader of a gallery's pages. It notes their order, so that a correction which changes it skips nothing. */
export function walkThrough(path, query) {
  const own = { path, ids: [], total: 0, bound: "" };
  own.load = async (page, signal) => {
    const found = await get(path, { ...query, ...page }, signal);
    own.ids.splice(page.offset, page.limit, ...found.items.map(({ id }) => id));
    [own.total, own.bound] = [found.total, atLeast(found.total_at_least)];
    return found;
  };
  walk = own;
  return own.load;
}

/** Nothing, unless the page that is opening is in that gallery. */
export function stepper(signal) {
  const place = walk?.ids.findIndex((id) => location.pathname === `${walk.path}/${id}`) ?? -1;
  if (place < 0) return null;
  const { path, ids, total, bound, load } = walk;
  const stepTo = (wanted) =>
    attempt(async () => {
      if (wanted >= ids.length) await load({ offset: ids.length, limit: 24 }, signal);
      const query = { ...Object.fromEntries(new URLSearchParams(location.search)), window: null };
      if (ids[wanted]) await go(address(`${path}/${ids[wanted]}`, query), { replace: true }); // so that Back is the gallery
    });
  const previous = iconButton("previous", "Previous in the gallery", stepTo(place - 1), { disabled: place === 0 });
  const next = iconButton("next", "Next in the gallery", stepTo(place + 1), { disabled: place + 1 >= total });
  shortcuts(signal, [{ keys: ["p", "n"], says: "Previous and next in the gallery", run: ({ key }) => (/p/i.test(key) ? previous : next).click() }]);
  return h("div.stepper", null, previous, `${figure(place + 1)} of ${bound}${figure(total)}`, next);
}
