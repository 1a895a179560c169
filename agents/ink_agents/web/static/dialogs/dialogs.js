// What all dialogs share: opening, closing, and work that stops when they close.

import { byId } from "../base/dom.js";
import { focusTable } from "../controls/keyboard.js";
import { begin, enqueue } from "../model/game.js";
import { state } from "../model/state.js";

let session = new AbortController();

/** A signal that is aborted when the open dialog closes. */
export const whileOpen = () => session.signal;

export function openDialog(id) {
  session = new AbortController();
  byId(id).querySelector(".problem")?.replaceChildren();
  byId(id).dispatchEvent(new Event("opening"));
  byId(id).showModal();
}

function closeDialog(dialog) {
  session.abort();
  dialog.close();
  focusTable();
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
  const signal = whileOpen();
  state.autoplay = null;
  enqueue(() =>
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
    if (opener) openDialog(opener.dataset.opens);
    if (closer) closeDialog(closer.closest("dialog"));
  });
}
