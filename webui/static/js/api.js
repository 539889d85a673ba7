// The JSON API. Every failure becomes an Error whose message is fit to show.

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

async function send(method, path, { query, json, body, signal } = {}) {
  const content = json ? { body: JSON.stringify(json), headers: { "Content-Type": "application/json" } } : { body };
  let response;
  try {
    response = await fetch(address(`/api${path}`, query), { method, signal, ...content });
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new Error("muntin does not answer. Check that it is still running, then try again.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error?.message ?? `The server answered ${response.status}.`), { status: response.status });
}

export const call = async (method, path, options) => (await send(method, path, options)).json();
export const get = (path, query, signal) => call("GET", path, { query, signal });
export const post = (path, json = {}) => call("POST", path, { json });

/** Fetched first, so that a refusal is shown on the page and not saved as a file. */
export async function download(path, query) {
  const response = await send("GET", path, { query });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/)[1];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
