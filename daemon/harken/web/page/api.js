// Requests to `harken web`. The token comes in the link's fragment, which a browser never sends to anyone.

const PATIENCE = 8000; // milliseconds without even an empty line

export class SignedOut extends Error {}

export function setToken(token) {
  localStorage.setItem("token", token.trim());
}

async function request(path, options) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(localStorage.getItem("token") ?? "")}` };
  const reply = await fetch(`api/${path}`, { headers, ...options }).catch(() => {
    throw new Error("Cannot reach harken web: check that it runs, and the network.");
  });
  if (reply.status === 401) throw new SignedOut("That is not the token.");
  if (!reply.ok) throw new Error((await reply.json().catch(() => ({}))).error ?? reply.statusText);
  return reply;
}

// One of the control socket's commands.
export async function ask(command, fields = {}) {
  const reply = await request(command, { method: "POST", body: JSON.stringify(fields) });
  return command === "audio" ? reply.blob() : reply.json();
}

// The daemon's messages, until the connection ends or the page is hidden.
export async function* events() {
  const connection = new AbortController();
  const watch = () => setTimeout(() => connection.abort(), PATIENCE);
  let [watchdog, rest] = [watch(), ""];
  try {
    const reply = await request("events", { signal: connection.signal });
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    while (!document.hidden) {
      const { done, value } = await reader.read();
      if (done) throw new Error("The connection ended.");
      clearTimeout(watchdog);
      watchdog = watch();
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      for (const line of lines) if (line) yield JSON.parse(line);
    }
  } finally {
    clearTimeout(watchdog);
    connection.abort();
  }
}
