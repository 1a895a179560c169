// Files to and from the player's disk.

import { html } from "./dom.js";

export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function onFile(input, take) {
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that choosing the same file again reads it again
    if (file) take(file);
  };
}
