// Building elements. Strings always become text nodes, so a name from a file can never be markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (id, ...children) => byId(id).replaceChildren(...present(children));

/** Like `fill`, and the focus stays on the child with the same key. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Like `fill`, but leaves the same words alone, so that a screen reader does not repeat them. */
export function announce(id, ...children) {
  const draft = html("div", {}, children);
  if (draft.textContent !== byId(id).textContent) fill(id, [...draft.childNodes]);
}

/** `key` lets focus survive a redraw. */
export const button = (key, attributes, ...children) =>
  html("button", { "data-key": key, ...attributes }, children);
