// Elements are built node by node, never from markup, so names and fields stay text wherever they go.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, classes, properties, children) {
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, part]) => element.style.setProperty(key, part));
    else if (name.startsWith("aria-") || typeof value !== "boolean") element.setAttribute(name, value);
    else element.toggleAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An HTML element from "tag.class.class", its attributes and listeners, and its children. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, properties, children);
}

/** The same for SVG. */
export function s(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS(SVG, tag), classes, properties, children);
}

export function button(selector, onclick, ...children) {
  return h(`button${selector}`, { type: "button", onclick }, ...children);
}

export function iconButton(name, label, onclick, properties = {}) {
  return h("button.quiet.round", { type: "button", "aria-label": label, title: label, onclick, ...properties }, icon(name));
}

/** `options` are pairs of value and text. */
export function select(label, options, value, change) {
  const choices = options.map(([key, text]) => h("option", { value: key, selected: key === value }, text));
  return h("select", { "aria-label": label, onchange: change && ((event) => change(event.target.value)) }, choices);
}

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

const nameOf = (element) => element.tagName + (element.getAttribute("aria-label") ?? element.textContent);

/** Replace an element's children. The keyboard's focus passes to the control of the same name. */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) && nameOf(document.activeElement);
  parent.replaceChildren(...present(children));
  if (!focused) return;
  [...parent.querySelectorAll("a, button, input, select")].find((control) => nameOf(control) === focused)?.focus();
}

/** A façade's model as the server drew it, inline so that it takes the page's colours. */
export function modelDrawing(text, decorative = false) {
  const drawing = document.importNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement, true);
  drawing.classList.add("model");
  if (decorative) drawing.setAttribute("aria-hidden", "true");
  return drawing;
}

const ICONS = {
  yes: "M4 12.5l5.5 5.5L20 6.5",
  no: "M6 6l12 12M18 6L6 18",
  unsure: "M8 8.5a4 4 0 1 1 6 3.5c-1.4.8-2 1.5-2 3M12 19.4v.1",
  plus: "M12 5v14M5 12h14",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  filter: "M4 7h16M7 12h10M10 17h4",
  search: "M16 16l5 5M18 11a7 7 0 1 1-14 0 7 7 0 0 1 14 0",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  select: "M5 4l5.5 16 2.5-7 7-2.5z",
  draw: "M5 4h11v7M5 4v15h6M17 14v7M13.5 17.5h7",
  corners: "M5 6l14-2 1 16-16-2z",
  measure: "M3 8h18v8H3zM7.5 8v3M12 8v4M16.5 8v3",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  picture: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5",
  window: "M5 22V9a7 7 0 0 1 14 0v13zM12 2v20M5 10h14M5 16h14",
};

export const icon = (name) => s("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: ICONS[name] }));
