// What the model holds.

import { ask } from "./api.js";
import { $, button, counted, element, labelled, note, slider, toast } from "./parts.js";
import { playButton } from "./player.js";
import { openRecorder } from "./recorder.js";

const opened = new Set();

async function change(command, fields) {
  toast("Saving…");
  await ask(command, fields);
  toast("Saved.", 2);
}

function removeButton(text, question, fields) {
  return button(text, () => confirm(question) && change("remove", fields), { className: "danger" });
}

function recording(label, clip, name, question) {
  const problem = clip.problem && note(clip.problem, "warning");
  const text = element("div", { className: "grow" }, name, note(clip.name), problem);
  const remove = removeButton("Delete", question, { take: clip.id, label });
  return element("li", { className: "row" }, playButton(clip.id, name), text, remove);
}

function row({ label, kind, takes, wrong, sensitivity, confusable, nearest }) {
  const needsCare = confusable || takes.some((take) => take.problem);
  const count = `${kind === "sound" ? "Sound · " : ""}${counted(takes.length, "take")}${needsCare ? " · check" : ""}`;
  const question = takes.length > 1 ? "Delete this take?" : `Delete the last take, and with it “${label}”?`;
  const name = element("span", { className: "grow" }, labelled(label));
  const facts = element("span", { className: needsCare ? "warning" : "muted" }, count);
  const setting = slider(`Sensitivity of ${label}`, sensitivity, (value) => change("sensitivity", { value, label }));
  setting.prepend(note("Sensitivity"));
  const details = element(
    "details",
    { open: opened.has(label), ontoggle: () => (details.open ? opened.add(label) : opened.delete(label)) },
    element("summary", { className: "row" }, name, facts),
    confusable && note(`Easily confused with “${nearest}”.`, "warning"),
    element(
      "ul",
      {},
      ...takes.map((take, index) => recording(label, take, `Take ${index + 1}`, question)),
      ...wrong.map((clip) => recording(label, clip, "Marked wrong", "Forget that this clip was wrong?")),
    ),
    setting,
    element(
      "div",
      { className: "row spread" },
      button("Add takes", () => openRecorder(label)),
      removeButton("Delete command", `Delete “${label}” and all its takes?`, { label }),
    ),
  );
  return element("li", {}, details);
}

export async function refreshCommands() {
  $("commands").replaceChildren(...(await ask("commands")).commands.map(row));
}

$("new").onclick = () => openRecorder("");
