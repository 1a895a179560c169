// The dialog for a new game.

import { ask } from "../base/api.js";
import { byId, html } from "../base/dom.js";
import { levelName } from "../base/words.js";
import { state } from "../model/state.js";
import { startFrom } from "./dialogs.js";

export function connectDeal() {
  const [dialog, form] = [byId("new-dialog"), byId("new-form")];
  const { level, seed } = form.elements;
  const options = state.setup.levels.map((each) => html("option", { value: each.name }, levelName(each)));
  level.append(...options);
  dialog.addEventListener("opening", () => {
    level.value = state.game?.record.level ?? level.value;
    seed.value = "";
  });
  form.onsubmit = (event) => {
    event.preventDefault();
    const question = { level: level.value, seed: seed.value.trim() };
    startFrom(dialog, (signal) => ask("deal", question, signal));
  };
}
