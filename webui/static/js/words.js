// Figures as a person reads them.

export const figure = (value) => value.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${figure(count)} ${count === 1 ? noun : plural}`;
export const atLeast = (isBound) => (isBound ? "at least " : "");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function facadeLine(facade) {
  const floors = facade.floors && `${atLeast(facade.floors_at_least)}${counted(facade.floors, "floor")}`;
  return capital([floors, counted(facade.window_count, "window")].filter(Boolean).join(" · "));
}

export const fieldsLine = (fields) => Object.values(fields).join(" · ");

export function timeLeft(seconds) {
  if (seconds < 50) return "under a minute left";
  const minutes = Math.round(seconds / 60);
  return `about ${minutes < 100 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour")} left`;
}

export const moment = (iso) => new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const sessionName = (session) => session.name ?? `Search ${session.id}`;
export const nounOf = (session) => (session.subject === "windows" ? "window" : "façade");
