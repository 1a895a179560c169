// Requests to the server, which alone knows the rules.

/** The server has understood, and says no. Unlike other failures, it would say so again. */
export class Refusal extends Error {}

async function post(path, body, signal) {
  const response = await fetch(`api/${path}`, { method: "POST", body, signal }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (response?.ok && answer) return answer;
  if (response?.status === 400 || response?.status === 413) throw new Refusal(answer?.error);
  if (response?.ok === false)
    throw new Error(answer?.error ?? `The server failed with status ${response.status}.`);
  throw new Error("The server does not answer. Is `ink play` still running? Your game is kept.");
}

export const ask = (path, question = {}, signal) => post(path, JSON.stringify(question), signal);

export const upload = (path, file, query, signal) =>
  post(`${path}?${new URLSearchParams(query)}`, file, signal);
