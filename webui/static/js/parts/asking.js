// Starting a search, from wherever the user has found an example.

import { call, post } from "../api.js";
import { select } from "../dom.js";
import { go } from "../router.js";

export const MODES = [
  ["both", "Structure and appearance"],
  ["structure", "Structure only"],
  ["appearance", "Appearance only"],
];
let mode = "both";

export const modeChoice = () => select("Compare by", MODES, mode, (chosen) => (mode = chosen));

const open = (session) => go(`/sessions/${session.id}`);

export const searchWindows = (windows, filters) => post("/sessions", { windows, filters, mode }).then(open);
export const searchFacades = (facades, filters) => post("/sessions", { facades, filters }).then(open);

export function searchPicture(file, box, filters) {
  const body = new FormData();
  body.set("picture", file);
  body.set("options", JSON.stringify({ box, filters, mode }));
  return call("POST", "/sessions", { body }).then(open);
}
