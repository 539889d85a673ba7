// A session's labels. Each is sent at once and alone, so another tab's labels are never written over.

import { post } from "../api.js";
import { h, icon } from "../dom.js";
import { notify } from "../parts/states.js";
import { figure } from "../words.js";

export const ANSWERS = [
  { name: "yes", value: true, word: "Yes", key: "y" },
  { name: "no", value: false, word: "No", key: "n" },
  { name: "unsure", value: "unsure", word: "Can’t tell", key: "c" },
];

let sending = Promise.resolve();
let unsaved = 0;
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

/** Resolves when every label given so far is stored, or has been refused. */
export const saved = () => sending;

export function tally(counts) {
  const part = ({ name, word }) => h(`span.${name}`, null, icon(name), `${figure(counts[name])} ${word.toLowerCase()}`);
  return h("p.tally", null, ANSWERS.filter(({ name }) => counts[name] || name !== "unsure").map(part));
}

/** It fires "change" at every change, and "stored" when the server has the last of them. */
export class Labels extends EventTarget {
  #stored;
  #pending = new Map();
  given = 0; // how many this page has sent

  constructor(session) {
    super();
    this.path = `/sessions/${session.id}/labels`;
    this.take(session.labels);
  }

  take(stored) {
    this.#stored = stored;
    this.dispatchEvent(new Event("change"));
  }

  get = (id) => (this.#pending.has(id) ? this.#pending.get(id).answer : (this.#stored[id] ?? null));
  isPending = (id) => this.#pending.has(id);

  counts() {
    const answers = Object.values(this.#stored);
    return Object.fromEntries(ANSWERS.map(({ name, value }) => [name, answers.filter((answer) => answer === value).length]));
  }

  set(id, answer) {
    const entry = { answer };
    this.#pending.set(id, entry);
    this.given += 1;
    unsaved += 1;
    this.take(this.#stored);
    sending = sending.then(async () => {
      const { labels } = await post(this.path, { labels: { [id]: answer } }).catch((error) => {
        notify(`That label was not saved. ${error.message}`, "problem");
        return { labels: this.#stored };
      });
      if (this.#pending.get(id) === entry) this.#pending.delete(id);
      unsaved -= 1;
      this.take(labels);
      if (!this.#pending.size) this.dispatchEvent(new Event("stored"));
    });
  }
}
