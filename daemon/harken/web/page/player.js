// Playing clips and takes.

import { ask } from "./api.js";
import { Button, Component, html } from "./parts.js";
import { complain, update } from "./state.js";

// The daemon must not hear a command in a clip, and act on it. A hush cannot be ended, so it is short, and is renewed.
const HUSH = 3; // seconds, which after the last renewal still cover the speaker's delay and the room's
const RENEWAL = 1000; // milliseconds

const audio = new Audio();
let owner; // the button whose clip is loading or playing
let hushedAt = 0;

function hush() {
  hushedAt = performance.now();
  return ask("hush", { seconds: HUSH });
}

export function stopPlaying() {
  audio.pause();
  owner = undefined;
  update();
}

function fail(error) {
  stopPlaying();
  complain(error);
}

export class Play extends Component {
  componentWillUnmount() {
    if (owner === this) queueMicrotask(stopPlaying); // nothing else could stop it
  }

  async play() {
    stopPlaying();
    owner = this;
    update();
    const wav = await ask("audio", { id: this.props.id });
    await hush();
    if (owner !== this) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(wav);
    await audio.play();
  }

  render({ name }) {
    const isPlaying = owner === this;
    const start = () => void this.play().catch((error) => owner === this && fail(error)); // being stopped is no fault
    return html`<${Button} class="play ${isPlaying ? "playing" : ""}" aria-label="${isPlaying ? "Stop" : "Play"} ${name}"
      press=${isPlaying ? stopPlaying : start} />`;
  }
}

audio.ontimeupdate = () => !audio.paused && performance.now() - hushedAt > RENEWAL && hush().catch(fail);
audio.onended = stopPlaying;
