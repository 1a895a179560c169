// The browser's storage. What it refuses is held in memory, and `state.unkept` says why.

import { update } from "./state.js";

const refused = new Map();

/** With storage switched off, even naming it throws. */
export function attempt(task) {
  try {
    return task();
  } catch {
    return null;
  }
}

function flush() {
  let unkept = null;
  for (const [key, text] of refused) {
    try {
      localStorage.setItem(key, text);
      refused.delete(key);
    } catch (error) {
      unkept = error.name === "QuotaExceededError" ? "full" : "switched off";
    }
  }
  update({ unkept });
}

export const read = (key) => refused.get(key) ?? attempt(() => localStorage.getItem(key));
export const keys = () => [
  ...new Set([...(attempt(() => Object.keys(localStorage)) ?? []), ...refused.keys()]),
];
export const isKept = (key) => !refused.has(key);

export function write(key, text) {
  refused.set(key, text);
  flush();
}

export function remove(key) {
  refused.delete(key);
  attempt(() => localStorage.removeItem(key));
  flush();
}

/** What `text` holds, if it is JSON of this format. */
export function parse(text, wanted) {
  const { format, ...fields } = attempt(() => JSON.parse(text)) ?? {};
  return format === wanted ? fields : null;
}

/** For what belongs to this tab alone, and is no loss. */
export const ofTab = {
  read: (key, format) =>
    parse(
      attempt(() => sessionStorage.getItem(key)),
      format,
    ),
  write: (key, value) => attempt(() => sessionStorage.setItem(key, JSON.stringify(value))),
};
