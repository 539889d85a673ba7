// Photos and fields in, exports out.

import { call, get } from "../api.js";
import { button, h, icon, redraw } from "../dom.js";
import { activity, expected, isBusy, onActivity, resume, stopAll } from "../parts/activity.js";
import { fileButton, photoButtons } from "../parts/drops.js";
import { exportChoices } from "../parts/exports.js";
import { attempt, later } from "../parts/states.js";
import { counted, figure, timeLeft } from "../words.js";

const problems = (pairs) =>
  pairs.length > 0 &&
  h("ul.problems", { tabindex: 0, "aria-label": "Left out" }, pairs.map(([what, cause]) => h("li", null, h("strong", null, what), `: ${cause}`)));

function headline({ uploads, indexing }) {
  if (isBusy()) return `Indexing ${figure(indexing.done)} of ${counted(expected(), "photo")}`;
  if (indexing.stopped || uploads.unsent) return `Stopped after ${counted(indexing.done, "photo")}`;
  return indexing.total ? `${counted(indexing.indexed, "photo")} indexed` : "No photo was added";
}

function details({ uploads, indexing }) {
  const left = indexing.total > 0 && indexing.seconds_left && (indexing.seconds_left * (expected() - indexing.done)) / (indexing.total - indexing.done);
  const unread = uploads.refused.length + (indexing.failed ?? 0);
  return [
    uploads.running && `${figure(uploads.sent)} of ${figure(uploads.total)} copied; keep this tab open until all are`,
    indexing.compiling && "preparing for this computer, which happens once",
    left && timeLeft(left),
    indexing.unchanged && `${figure(indexing.unchanged)} already in the library`,
    unread && `${figure(unread)} could not be read`,
    uploads.skipped && `${counted(uploads.skipped, "other file")} passed over`,
    uploads.unsent && `${figure(uploads.unsent)} not copied; drop them again to go on`,
  ].filter(Boolean).join(" · ");
}

function progressPanel(signal, hasUploads) {
  const [title, words, bar] = [h("h2"), h("p.muted"), h("progress", { "aria-label": "Indexing" })];
  const [stop, goOn] = [button("", attempt(stopAll), "Stop"), button("", attempt(resume), "Resume")];
  const browse = h("a.button.primary", { href: "/" }, "Browse the façades");
  const failures = h("div");
  const panel = h("section.panel.stack", null, h("div.spread", null, h("div", null, title, words), h("div.row", null, stop, goOn, browse)), bar, failures);
  const leftOver = h("p.muted.small", null, "Was an earlier run cut short? ", button(".link", attempt(resume), "Index any uploads that are still waiting"));
  let listed;

  function update() {
    const { uploads, indexing } = activity;
    const failed = [...uploads.refused, ...indexing.failures].map(({ name, cause }) => [name, cause]);
    if (indexing.problem) failed.unshift(["Indexing ended early", indexing.problem]);
    panel.hidden = !(isBusy() || indexing.total || failed.length || uploads.skipped);
    leftOver.hidden = !panel.hidden || !hasUploads;
    [title.textContent, words.textContent] = [headline(activity), details(activity)];
    [bar.hidden, stop.hidden, browse.hidden] = [!isBusy(), !isBusy(), !indexing.done];
    goOn.hidden = isBusy() || !(indexing.stopped || indexing.problem);
    Object.assign(bar, { max: expected() || 1, value: indexing.done });
    if (listed !== (listed = failed.length)) redraw(failures, problems(failed));
  }
  onActivity(signal, update);
  update();
  return [panel, leftOver];
}

function fieldsPanel() {
  const result = h("div", { role: "status" });
  const column = h("input", { placeholder: "found by its name" });
  const encodings = [["", "Unicode (UTF-8)"], ["cp1252", "Windows, western"], ["cp1250", "Windows, central European"], ["cp1251", "Windows, Cyrillic"]];
  const encoding = h("select", null, encodings.map(([value, text]) => h("option", { value }, text)));

  async function send(file) {
    const report = await call("POST", "/fields", { body: file, query: { column: column.value.trim(), encoding: encoding.value } });
    const set = report.photos ? `Set ${report.fields.join(", ")} on ${counted(report.photos, "photo")}.` : "No row named a photo of this library.";
    const leftOut = report.left_out > 0 && ` ${counted(report.left_out, "row")} left out:`;
    const doubts = report.doubts.map((doubt) => h("p.wrong", null, doubt));
    return h("div.stack", null, doubts, h("p", null, set, leftOut), problems(report.problems.map(({ line, cause }) => [`Line ${line}`, cause])));
  }
  const take = ([file]) => redraw(result, later("Reading the table…", () => send(file).catch((error) => h("p.wrong", null, error.message))));
  const sample = [["photo", "year", "district"], ["IMG_0412.jpg", "1898", "Old Town"], ["IMG_0413.jpg", "1926", "Harbour"]];
  return h(
    "section.stack",
    null,
    h("h2", null, "Your own fields"),
    h("p.muted", null, "Bring years, addresses or architects from a spreadsheet saved as CSV, with a column that names the photo. Then filter, sort and count by them."),
    h("table.sample", { "aria-label": "An example" }, sample.map((cells, row) => h("tr", null, cells.map((cell) => h(row ? "td" : "th", null, cell))))),
    h("details", null, h("summary", null, "Options"), h("div.form", null, h("label", null, h("span", null, "Photo column"), column), h("label", null, h("span", null, "Encoding"), encoding))),
    h("div.row", null, fileButton("", "Choose a CSV file", { accept: ".csv,.tsv,.txt" }, take)),
    result,
  );
}

export async function addView({ signal }) {
  const holdings = h("p.muted");
  const exporting = h("section.stack", null, h("h2", null, "Export the library"), exportChoices());
  async function count() {
    const status = await get("/status", {}, signal);
    holdings.textContent = [counted(status.photos, "photo"), counted(status.facades, "façade"), counted(status.windows, "window")].join(" · ");
    exporting.hidden = !status.photos;
    return status;
  }
  const [rules, status] = await Promise.all([get("/uploads", {}, signal), count()]);
  let indexed = activity.indexing.indexed;
  onActivity(signal, () => indexed !== (indexed = activity.indexing.indexed) && count().catch(() => holdings.replaceChildren()));

  const element = h(
    "div.page.narrow",
    null,
    h("div.heading", null, h("h1", null, "Add & export"), holdings),
    progressPanel(signal, rules.any),
    h(
      "section.dropzone",
      null,
      icon("window"),
      h("h2", null, "Drop photos or a folder here"),
      h("p", null, `JPEG, PNG, TIFF, WebP and more, up to ${rules.limit / 1e6}\u00a0MB each. You can browse and search while they are indexed.`),
      h("div.row", null, photoButtons()),
    ),
    h("div.halves", null, fieldsPanel(), exporting),
    h("p.muted.small", null, "This library is the folder ", h("code", null, status.library), ". Photos that you add here are copied into it."),
  );
  return { title: "Add & export", element };
}
