// Requests to `harken web`: the control socket's commands, and a few of its own.

import { explained } from "./words.js";

const AWAY = "Cannot reach Harken. Check the network, and that its machine is on.";

export class SignedOut extends Error {}
export class Unreachable extends Error {}
export class Cancelled extends Error {}

export async function ask(command, fields = {}, { token = localStorage.getItem("token"), signal } = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token ?? "")}` };
  const unreachable = () => Promise.reject(new Unreachable(AWAY));
  const request = { method: "POST", body: JSON.stringify(fields), headers, signal };
  const reply = await fetch(`api/${command}`, request).catch(unreachable);
  if (reply.status === 401) throw new SignedOut("That is not the token.");
  if (!reply.ok) {
    const refusal = await reply.json().catch(unreachable);
    throw new (refusal.error === "the recording was cancelled" ? Cancelled : Error)(explained(reply.status, refusal));
  }
  return (["audio", "backup"].includes(command) ? reply.blob() : reply.json()).catch(unreachable);
}

// A token is stored only once it has worked, because every tab shares it. A link has it in the fragment, which a
// browser never sends to anyone.
export async function signIn(tokenOrLink) {
  const token = tokenOrLink.split("#").pop().trim();
  await ask("live", {}, { token });
  localStorage.setItem("token", token);
}
