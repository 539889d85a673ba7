// Uploading and indexing. They outlive any one view, which follows them through `onActivity`.

import { call, get } from "../api.js";
import { h, redraw } from "../dom.js";
import { counted, figure } from "../words.js";
import { complain, notify } from "./states.js";

const POLL_MS = 700;
const LANES = 2;
const changes = new EventTarget();
const waiting = [];
const lanes = new Set();
let tables = [];
let timer;

export const activity = {
  uploads: { total: 0, sent: 0, skipped: 0, refused: [], running: false },
  indexing: { running: false, total: 0, done: 0, indexed: 0, failures: [] },
};

export const isBusy = () => activity.uploads.running || activity.indexing.running;
export const onActivity = (signal, listener) => changes.addEventListener("change", listener, { signal });
const changed = () => changes.dispatchEvent(new Event("change"));

function follow(indexing) {
  activity.indexing = indexing;
  clearTimeout(timer);
  if (isBusy()) timer = setTimeout(poll, POLL_MS);
  else tables.splice(0).forEach(importDropped);
  changed();
}

const poll = () => get("/indexing").then(follow, (error) => follow({ ...activity.indexing, running: false, problem: error.message }));

function importDropped(file) {
  const said = ({ photos, left_out }) => `${file.name}: fields set on ${counted(photos, "photo")}, ${counted(left_out, "row")} left out.`;
  call("POST", "/fields", { body: file }).then(
    (report) => notify([said(report), ...report.doubts].join(" ")),
    (error) => notify(`${file.name} gave no fields. ${error.message}`),
  );
}

async function sendAll() {
  for (let next; (next = waiting.shift()); ) {
    try {
      await call("POST", "/uploads", { query: { name: next.name }, body: next.file });
    } catch (error) {
      activity.uploads.refused.push({ name: next.name, cause: error.message.replace(/^.* was not added: /, "") });
    }
    activity.uploads.sent += 1;
    changed();
  }
}

function isClutter(name, rules) {
  const parts = name.toLowerCase().split("/");
  const hidden = parts.slice(1).some((part) => part.startsWith(".") || rules.skipped_folders.includes(part));
  return hidden || (parts.length > 1 && !rules.endings.some((ending) => parts.at(-1).endsWith(ending)));
}

/** Each entry is a `file` with its `name`, folders included. A CSV among them is read as fields once they are indexed. */
export async function addFiles(entries) {
  const rules = await get("/uploads");
  if (!activity.uploads.running) activity.uploads = { total: 0, sent: 0, skipped: 0, refused: [], running: true };
  const { uploads } = activity;
  for (const { file, name } of entries) {
    if (/^[^.].*\.csv$/i.test(file.name)) tables.push(file);
    else if (isClutter(name, rules)) uploads.skipped += 1;
    else if (file.size > rules.limit) uploads.refused.push({ name, cause: `it is larger than ${rules.limit / 1e6} MB` });
    else uploads.total += Boolean(waiting.push({ file, name }));
  }
  follow(activity.indexing);
  while (lanes.size < LANES) {
    const lane = sendAll().then(async () => {
      lanes.delete(lane);
      if (lanes.size) return;
      await poll(); // first, so that there is no moment at which nothing seems to be going on
      uploads.running = lanes.size > 0;
      follow(activity.indexing);
    });
    lanes.add(lane);
  }
}

export async function stopAll() {
  tables = [];
  activity.uploads.unsent = waiting.splice(0).length;
  await Promise.all(lanes);
  follow(await call("DELETE", "/indexing"));
}

export const resume = () => call("POST", "/indexing").then(follow, complain);

/** How many photos there are to index, with those still on their way. */
export const expected = () => activity.indexing.total + waiting.length;

export function watchActivity(link) {
  changes.addEventListener("change", () => {
    link.hidden = !isBusy();
    redraw(link, h("span.spinner"), `Indexing ${figure(activity.indexing.done)} of ${figure(expected())}`);
  });
  addEventListener("beforeunload", (event) => activity.uploads.running && event.preventDefault());
  poll();
}
