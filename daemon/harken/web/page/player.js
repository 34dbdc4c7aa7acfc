// Playing clips and takes.

import { ask } from "./api.js";
import { button } from "./parts.js";

const ECHO = 1; // seconds, for the speaker's delay and the room's

const audio = new Audio();
let playing;
let hushedUntil = 0;

// The daemon would hear this device play a command, and act on it.
async function hush(seconds) {
  const { state } = await ask("status");
  if (state === "listening" || (state === "paused" && performance.now() < hushedUntil)) {
    await ask("pause", { seconds });
    hushedUntil = performance.now() + 1000 * seconds;
  }
}

export function stop() {
  audio.pause();
  playing?.classList.remove("playing");
  playing = undefined;
}

export function playButton(id, name) {
  async function play(control) {
    const wasPlaying = playing === control;
    stop();
    if (wasPlaying) return;
    const wav = await ask("audio", { id });
    await hush(wav.size / 32000 + ECHO);
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(wav);
    await audio.play();
    (playing = control).classList.add("playing");
  }
  return button("", play, { className: "play", ariaLabel: `Play ${name}` });
}

audio.onended = stop;
