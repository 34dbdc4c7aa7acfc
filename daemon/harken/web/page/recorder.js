// Recording takes through the daemon's microphone. They stay in its memory until they are saved.

import { ask } from "./api.js";
import { $, button, counted, element, note, sentence, toast } from "./parts.js";
import { playButton, stop } from "./player.js";

const [ENOUGH, MOST] = [3, 50];

let takes = [];
let phase = "idle"; // or "starting", "recording" or "saving"

function advice() {
  if (phase === "starting") return "One moment…";
  if (phase === "recording") return "Say it now, then pause.";
  if (phase === "saving") return "Learning the command. This can take a minute.";
  if (!takes.length) return `Say it ${ENOUGH} times to the daemon's microphone, from where you usually will.`;
  if (takes.length < ENOUGH) return `${counted(ENOUGH - takes.length, "more take")}, please.`;
  return $("label").value.trim() ? "That is enough. Save it, or record more from other places." : "Give it a name.";
}

function row(take, index) {
  function discard() {
    takes = takes.filter((other) => other !== take);
    show();
  }
  const name = `Take ${index + 1}`;
  const facts = take.clipped > 0.001 ? note("Too loud: step back", "warning") : note(`${take.seconds.toFixed(1)} s`);
  const text = element("div", { className: "grow" }, name, facts);
  const remove = button("Discard", discard, { className: "danger", disabled: phase === "saving" });
  return element("li", { className: "row" }, playButton(take.id, name), text, remove);
}

function show(problem) {
  $("recorder").className = phase;
  $("prompt").textContent = problem ? sentence(problem) : advice();
  $("record").textContent = phase === "recording" ? "Stop" : "Record a take";
  $("record").disabled = phase === "starting" || phase === "saving" || takes.length >= MOST;
  $("save").disabled = phase !== "idle" || !takes.length || !$("label").value.trim();
  $("takes").replaceChildren(...takes.map(row));
}

async function during(next, work) {
  let problem;
  phase = next;
  show();
  try {
    await work();
  } catch (error) {
    problem = error.message;
  }
  phase = "idle";
  show(problem);
}

// The prompt waits for the daemon, so that the start of the take is not lost.
export function followState(state) {
  if (phase === "starting" && state === "recording") {
    phase = "recording";
    show();
    if (!$("recorder").open) cancel();
  }
}

export function openRecorder(label) {
  if (label !== $("label").dataset.for) {
    takes = [];
    $("label").value = $("label").dataset.for = label;
  }
  show();
  $("recorder").showModal();
}

function cancel() {
  if (phase === "recording") ask("cancel").catch((error) => show(error.message));
}

function record() {
  stop();
  return during("starting", async () => {
    const { clip } = await ask("record");
    takes.push(clip);
  });
}

async function save() {
  const label = $("label").value;
  const { added, skipped } = await ask("keep", { clips: takes.map((take) => take.id), label });
  takes = [];
  delete $("label").dataset.for;
  $("recorder").close();
  toast([`Saved ${counted(added, "take")} of “${label}”.`, ...skipped].join(" Skipped "), skipped.length ? 20 : 5);
}

$("record").onclick = () => (phase === "recording" ? cancel() : record());
$("save").onclick = () => during("saving", save);
$("label").oninput = () => show();
$("close").onclick = () => $("recorder").close();
$("recorder").onclose = cancel;
