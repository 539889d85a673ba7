// Photos and folders dropped anywhere on the page, or chosen in the browser's own dialog.

import { button, h } from "../dom.js";
import { go } from "../router.js";
import { addFiles } from "./activity.js";
import { complain } from "./states.js";

let claimant = null;

/** Until the signal ends, a dropped file goes to `take` and not into the library. */
export function claimDrops(signal, take) {
  claimant = take;
  signal.addEventListener("abort", () => (claimant = null));
}

const promised = (start) => new Promise(start);

async function filesUnder(entry) {
  if (entry.isFile) return [{ file: await promised(entry.file.bind(entry)), name: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  // A folder is read in batches, until an empty one comes.
  for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length; ) {
    found.push(await Promise.all(batch.map(filesUnder)));
  }
  return found.flat(2);
}

async function add(entries) {
  await addFiles(await entries);
  if (location.pathname !== "/add") go("/add");
}

function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const under = (item, entry = item.webkitGetAsEntry(), file = item.getAsFile()) =>
    entry ? filesUnder(entry) : [{ file, name: file.name }];
  return Promise.all(items.map((item) => under(item))).then((lists) => lists.flat());
}

export function acceptDrops() {
  let ownDrag = false; // a picture dragged from this very page is not a new photo
  const bringsFiles = (event) => !ownDrag && event.dataTransfer.types.includes("Files");
  const show = (on) => document.body.classList.toggle(claimant ? "dropping-example" : "dropping", on);
  addEventListener("dragstart", () => (ownDrag = true));
  addEventListener("dragend", () => (ownDrag = false));
  addEventListener("dragleave", (event) => event.relatedTarget || show(false));
  addEventListener("dragover", (event) => {
    if (!bringsFiles(event)) return;
    event.preventDefault();
    show(true);
  });
  addEventListener("drop", (event) => {
    if (!bringsFiles(event)) return;
    event.preventDefault();
    show(false);
    if (claimant) claimant(event.dataTransfer.files[0]);
    else add(dropped(event.dataTransfer)).catch(complain);
  });
}

/** A button that opens the browser's dialog and hands `take` the chosen files. */
export function fileButton(selector, label, properties, take) {
  function onchange() {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  }
  const input = h("input", { type: "file", hidden: true, onchange, ...properties });
  return [button(selector, () => input.click(), label), input];
}

export function photoButtons() {
  const take = (files) => add(files.map((file) => ({ file, name: file.webkitRelativePath || file.name }))).catch(complain);
  return [
    fileButton(".primary", "Choose photos", { multiple: true }, take),
    fileButton("", "Choose a folder", { webkitdirectory: true }, take),
  ];
}
