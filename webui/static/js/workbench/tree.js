// A model's derivation tree. The node under the pointer or the keyboard lights its regions.

import { h } from "../dom.js";

const MEANINGS = { hsplit: "Side by side", vsplit: "Stacked", window: "Window", wall: "Wall" };

export function derivationTree(root, light) {
  const rows = [];
  let kept = []; // the regions of the focused node stay lit when the pointer leaves

  function add(node, depth) {
    const meaning = MEANINGS[node.rule.match(/[hv]split/)?.[0] ?? node.kind];
    const properties = {
      role: "treeitem",
      title: node.rule,
      "aria-level": depth + 1,
      tabindex: rows.length ? -1 : 0,
      style: { "--depth": depth },
      onpointerenter: () => light(node.regions),
      onfocus: () => light((kept = node.regions)),
      onblur: () => light((kept = [])),
    };
    const copies = node.regions.length > 1 && h("small", null, `×${node.regions.length}`);
    rows.push(h(`div.node.${node.kind}`, properties, h("span", null, meaning), copies, h("code", null, node.rule)));
    node.children.forEach((child) => add(child, depth + 1));
  }

  function onkeydown(event) {
    const place = rows.indexOf(event.target);
    const next = rows[{ ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: rows.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    rows.forEach((row) => (row.tabIndex = row === next ? 0 : -1));
    next.focus();
  }

  add(root, 0);
  return h("div.tree", { role: "tree", "aria-label": "Derivation tree", onkeydown, onpointerleave: () => light(kept) }, rows);
}
