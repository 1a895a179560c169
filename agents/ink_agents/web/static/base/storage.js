// The browser's storage. It holds only the link's secret and each tab's place, so the page works without it.

/** With storage switched off, even naming it throws. */
export function attempt(task) {
  try {
    return task();
  } catch {
    return null;
  }
}

/** `store` is "localStorage" or "sessionStorage". */
export const recall = (store, key) => attempt(() => window[store].getItem(key));
export const remember = (store, key, text) => attempt(() => window[store].setItem(key, text));
