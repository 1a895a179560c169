// Requests to the server, which alone knows the rules.

async function post(path, body) {
  let response;
  try {
    response = await fetch(`api/${path}`, { method: "POST", body });
  } catch {
    throw new Error("The server does not answer. Is `ink play` still running? Your game is kept.");
  }
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The server failed with status ${response.status}.`);
  return answer;
}

export const ask = (path, question = {}) => post(path, JSON.stringify(question));

export const upload = (file, game) => post(`open?game=${encodeURIComponent(game)}`, file);
