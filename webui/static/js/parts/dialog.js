import { button, h, iconButton } from "../dom.js";

export function openDialog(title, ...content) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove(), onpointerdown: ({ target }) => target === dialog && close() },
    h("div.sheet", { tabindex: 0, autofocus: true }, h("div.spread", null, h("h2", null, title), iconButton("no", "Close", close)), content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to whether the user agreed. */
export function confirmed(title, text, verb) {
  return new Promise((resolve) => {
    const choices = [button("", () => dialog.close(), "Keep it"), button(".danger", () => dialog.close("yes"), verb)];
    const dialog = openDialog(title, h("p", null, text), h("div.row.end", null, choices));
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}
