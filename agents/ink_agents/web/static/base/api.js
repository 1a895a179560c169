// Requests to the server, which alone knows the rules and keeps the games.

import { recall, remember } from "./storage.js";

const SECRET = "ink-secret";

/** The server has understood, and says no. Unlike other failures, it would say so again. */
export class Refusal extends Error {}

/** What this tab wanted to change has been deleted in another. */
export class Stale extends Refusal {}

let secret = new URLSearchParams(location.search).get("token") ?? recall("localStorage", SECRET);

async function send(path, body, signal) {
  const used = secret;
  const headers = { Authorization: `Bearer ${encodeURIComponent(used)}` };
  const response = await fetch(`api/${path}`, { method: "POST", headers, body, signal }).catch(() => null);
  const known = recall("localStorage", SECRET);
  if (response?.ok && known !== used) remember("localStorage", SECRET, used);
  if (response?.status !== 403 || !known || known === used) return response;
  secret = known; // the server has been started again, and another tab has its new link
  return send(path, body, signal);
}

async function post(path, body, signal) {
  const response = await send(path, body, signal);
  const answer = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (response?.ok && answer) return answer;
  if (response?.status === 409) throw new Stale(answer?.error);
  if (response?.status === 400 || response?.status === 413) throw new Refusal(answer?.error);
  if (response?.ok === false)
    throw new Error(answer?.error ?? `The server failed with status ${response.status}.`);
  throw new Error("The server does not answer. Is `ink play` still running? Your game is kept.");
}

export const ask = (path, question = {}, signal) => post(path, JSON.stringify(question), signal);

export const upload = (path, file, query, signal) =>
  post(`${path}?${new URLSearchParams(query)}`, file, signal);
