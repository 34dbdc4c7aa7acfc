// The daemon's state, the level and the overall sensitivity.

import { ask } from "../api.js";
import { Button, Slider, html } from "../parts.js";
import { change, confirmDone, state, update } from "../state.js";
import { REASONS, duration, plain, stopped } from "../words.js";

const [QUIETEST, BARS] = [-75, 64]; // dBFS, and as many levels as `harken web` keeps

// A colour's name, a title and a detail.
export function condition() {
  const { status, away, fault, commands } = state;
  if (away) return ["bad", "Not connected", away];
  if (!status) return ["none", "Connecting", ""];
  const detail = fault === "no_model" && status.state !== "deaf" ? "" : stopped(plain(status.detail));
  if (status.state === "stopped") return ["bad", "Stopped", detail];
  if (status.state === "deaf") return ["bad", status.paused ? "Paused, and cannot hear" : "Cannot hear", detail];
  if (status.state === "recording") return ["bad", "Recording", "No command fires meanwhile."];
  if (status.paused) return ["warn", "Paused", "No command fires."];
  if (status.state === "paused") return ["warn", "Playing a clip", "No command fires meanwhile."];
  if (!status.sensitivity) return ["warn", "Ignoring everything", "The sensitivity is 0."];
  if (commands?.length && commands.every(({ kind, sensitivity }) => kind === "word" || !sensitivity)) {
    return ["warn", "Ignoring everything", "Each command's own sensitivity is 0."];
  }
  if (fault && fault !== "no_model") return ["warn", "Listening", REASONS[fault] ?? detail];
  if (detail) return ["warn", "Listening", detail];
  if (status.attending?.length) return ["good", "Go ahead", "It heard the wake word."];
  return ["good", "Listening", `Microphone: ${status.source}`];
}

// The daemon answers these with its status, which is newer than the one that the page has.
const order = async (command, fields) => update({ status: await ask(command, fields) });

export function Switch() {
  const { status, away } = state;
  if (status?.state === "recording" && !away) return html`<${Button} press=${() => order("cancel")}>Stop recording<//>`;
  const press = () => order(status.paused ? "resume" : "pause");
  return html`<${Button} press=${press} disabled=${away || !status || status.state === "stopped"}>
    ${status?.paused ? "Resume" : "Pause"}
  <//>`;
}

export function Health() {
  const [[tone, title, detail], { fault }, status] = [condition(), state, state.away ? undefined : state.status];
  const repair = () => change("rebuild", {}, ({ lost }) => ({
    text: "Repaired.",
    warning: lost.length && `It could not save ${lost.map(plain).join("; ")}.`,
  }));
  return html`<section id="health" class="card ${tone}" aria-labelledby="state">
    <div class="row">
      <p id="state" class="grow" role="status">${title}</p>
      <${Switch} />
    </div>
    <p id="detail" class="muted">${detail}</p>
    ${fault === "damaged_model" && html`<${Button} class="primary" press=${repair}>Repair it<//>`}
    <canvas id="meter" role="img" aria-label="The microphone's level over the last seconds" />
    <dl>
      <div><dt>Level</dt><dd id="level" /></div>
      <div><dt>Running</dt><dd>${status ? duration(status.uptime) : "–"}</dd></div>
      <div><dt>Heard</dt><dd>${status?.detections ?? "–"}</dd></div>
      ${status?.dropped > 0 && html`<div><dt>Lost</dt><dd>${status.dropped.toFixed(1)} s</dd></div>`}
    </dl>
  </section>`;
}

export function Sensitivity() {
  async function save(value) {
    const before = state.status.sensitivity;
    await order("sensitivity", { value });
    confirmDone(`The overall sensitivity is ${value.toFixed(2)}.`, () => save(before));
  }
  return html`<section class="card">
    <h2>Sensitivity</h2>
    <${Slider} title="Overall sensitivity" value=${state.status.sensitivity} save=${save} />
    <p class="muted">Higher hears more, and is wrong more often. This lasts until Harken restarts.</p>
  </section>`;
}

// Levels come too often to draw the whole page for each.
export function showLevels(levels) {
  const canvas = document.getElementById("meter");
  if (!canvas) return;
  const level = levels.length ? `${Math.round(levels.at(-1))} dBFS`.replace("-", "−") : "–";
  document.getElementById("level").textContent = level;
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const [pen, step] = [canvas.getContext("2d"), width / BARS];
  Object.assign(pen, { strokeStyle: getComputedStyle(canvas).color, lineWidth: step / 2, lineCap: "round" });
  for (let bar = 0; bar < BARS; bar++) {
    const loudness = Math.min(1, Math.max(0.01, 1 - (levels.at(bar - BARS) ?? QUIETEST) / QUIETEST));
    const [x, reach] = [(bar + 0.5) * step, (loudness ** 1.5 * (height - step)) / 2];
    pen.globalAlpha = 0.3 + (0.7 * bar) / BARS;
    pen.beginPath();
    pen.moveTo(x, height / 2 - reach);
    pen.lineTo(x, height / 2 + reach);
    pen.stroke();
  }
}
