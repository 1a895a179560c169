// Starting, opening and downloading a game.

import { ask, upload } from "./api.js";
import { byId, html } from "./dom.js";
import { enqueue, show, state } from "./game.js";
import { capital } from "./words.js";

/** `fetchGame` turns the form's fields into a record and its seed. */
function connectForm(form, fetchGame) {
  const problem = form.querySelector(".problem");
  form.closest("dialog").onclose = () => problem.replaceChildren();
  form.onsubmit = (event) => {
    event.preventDefault();
    state.autoplay = null;
    enqueue(async () => {
      try {
        await show({ ...(await fetchGame(form.elements)), cursor: 0 });
        form.closest("dialog").close();
      } catch (error) {
        problem.textContent = error.message;
      }
    });
  };
}

function download() {
  const { record, seed } = state.game;
  // Spliced in as text, since a seed may be too large for a JavaScript number.
  const text = `${JSON.stringify(record).slice(0, -1)}${seed === null ? "" : `,"seed":${seed}`}}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  html("a", { href, download: `${["ink", record.level, seed].filter(Boolean).join("-")}.jsonl` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function connectDialogs() {
  const options = state.setup.levels.map(({ name, english, turns }) =>
    html("option", { value: name }, `${capital(name)} (${english}), ${turns} turns`),
  );
  byId("new-form").elements.level.append(...options);
  connectForm(byId("new-form"), ({ level, seed }) =>
    ask("deal", { level: level.value, seed: seed.value.trim() }),
  );
  connectForm(byId("open-form"), ({ file, game }) => upload(file.files[0], game.value));
  byId("download").onclick = download;
  document.addEventListener("click", ({ target }) => {
    const opener = target.closest("[data-opens]");
    if (opener) byId(opener.dataset.opens).showModal();
    target.closest("[data-closes]")?.closest("dialog").close();
  });
}
