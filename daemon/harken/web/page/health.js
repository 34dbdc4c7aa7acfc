// The daemon's state, the level and the overall sensitivity.

import { ask } from "./api.js";
import { $, attempt, duration, sentence, slider } from "./parts.js";

const STATES = { deaf: "Cannot hear", away: "Not connected" };
const [QUIETEST, BARS] = [-75, 64]; // dBFS, and about five seconds

const levels = Array(BARS).fill(QUIETEST);
const sensitivity = slider("Overall sensitivity", 0.5, (value) => ask("sensitivity", { value }));
let lastSensitivity;

function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text; // a screen reader repeats whatever is written
}

export function showState(state, detail) {
  $("health").dataset.state = state;
  write("state", STATES[state] ?? sentence(state));
  write("detail", sentence(detail));
  write("pause", state === "paused" ? "Resume" : "Pause");
  $("pause").disabled = state === "away" || state === "stopped";
  if (["away", "stopped", "deaf"].includes(state)) {
    levels.fill(QUIETEST);
    write("level", "–");
  }
  draw();
}

export function showStatus(status) {
  showState(status.state, status.detail || `Source: ${status.source}`);
  document.title = `Harken: ${status.daemon}`;
  write("daemon", status.daemon);
  write("uptime", duration(status.uptime));
  showCount(status.detections);
  write("dropped", status.dropped ? `${status.dropped.toFixed(1)} s` : "none");
  if (status.sensitivity !== lastSensitivity) sensitivity.set((lastSensitivity = status.sensitivity));
}

export const showCount = (count) => write("count", String(count));

export function showLevel(level) {
  levels.push(level);
  levels.shift();
  write("level", `${Math.round(level)} dBFS`.replace("-", "−"));
  draw();
}

function draw() {
  const canvas = $("meter");
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const [pen, step] = [canvas.getContext("2d"), width / BARS];
  Object.assign(pen, { strokeStyle: getComputedStyle(canvas).color, lineWidth: step / 2, lineCap: "round" });
  levels.forEach((level, index) => {
    const loudness = Math.min(1, Math.max(0.01, 1 - level / QUIETEST));
    const [x, reach] = [(index + 0.5) * step, (loudness ** 1.5 * (height - step)) / 2];
    pen.globalAlpha = 0.3 + (0.7 * index) / BARS;
    pen.beginPath();
    pen.moveTo(x, height / 2 - reach);
    pen.lineTo(x, height / 2 + reach);
    pen.stroke();
  });
}

$("sensitivity").append(sensitivity);
$("pause").onclick = attempt(() => ask($("health").dataset.state === "paused" ? "resume" : "pause"));
