// What all dialogs share: opening, closing, and work that stops when they close. One may open over another.

import { byId } from "../base/dom.js";
import { restFocus } from "../controls/keyboard.js";
import { begin, enqueue } from "../model/game.js";
import { state } from "../model/state.js";

const openings = new Map();

/** A signal that is aborted when `dialog` closes. */
export const whileOpen = (dialog) => openings.get(dialog).signal;

/** The dialog gets the event "opening", with this `detail`, and later "closing". */
export function openDialog(id, detail = {}) {
  const dialog = byId(id);
  openings.set(dialog, new AbortController());
  dialog.querySelector(".problem")?.replaceChildren();
  dialog.dispatchEvent(new CustomEvent("opening", { detail }));
  dialog.showModal();
}

export function closeDialog(dialog) {
  openings.get(dialog).abort();
  dialog.close();
  dialog.dispatchEvent(new Event("closing"));
  if (!document.querySelector("dialog[open]")) restFocus();
}

/** Runs `task`, and shows in the dialog what goes wrong, unless `signal` has called the task off. */
export async function reporting(dialog, signal, task) {
  const problem = dialog.querySelector(".problem");
  problem.replaceChildren();
  try {
    await task();
  } catch (error) {
    if (!signal.aborted) problem.textContent = error.message;
  }
}

/** Puts the game from `fetchGame(signal)` on the table, unless the dialog is closed before it has come. */
export function startFrom(dialog, fetchGame) {
  const signal = whileOpen(dialog);
  state.autoplay = null;
  return enqueue(() =>
    reporting(dialog, signal, async () => {
      await begin(await fetchGame(signal), { signal });
      closeDialog(dialog);
    }),
  );
}

export function connectDialogs() {
  for (const dialog of document.querySelectorAll("dialog"))
    dialog.oncancel = (event) => event.target === dialog && closeDialog(dialog);
  document.addEventListener("click", ({ target }) => {
    const [opener, closer] = [target.closest("[data-opens]"), target.closest("[data-closes]")];
    if (closer) closeDialog(closer.closest("dialog"));
    if (opener) openDialog(opener.dataset.opens, opener.dataset);
  });
}
