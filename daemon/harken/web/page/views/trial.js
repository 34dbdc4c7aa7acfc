// Trying a command aloud.

import { Button, Component, Sheet, html } from "../parts.js";
import { commandNamed, open, silence, state } from "../state.js";
import { quoted } from "../words.js";
import { Command } from "./command.js";
import { Switch, condition } from "./health.js";
import { Matches, matches } from "./heard.js";

export class Trial extends Component {
  earlier = new Set(state.clips.map((clip) => clip.id));

  render({ label }) {
    const command = commandNamed(label);
    if (!command) return html`<${Command} label=${label} />`; // which says so
    const { kind, sentences = [], after } = command;
    const [[tone, title, detail], clips] = [condition(), matches().filter((clip) => !this.earlier.has(clip.id))];
    const isHeard = clips.some((clip) => clip.label === label && clip.type === "detection");
    const task = kind === "sound" ? "Make the sound now." : after ? `Say ${quoted(after)}, and then say it.` : "Say it now.";
    const obstacle = tone === "good" ? silence(command) && `${silence(command)}, so it cannot fire.` : `${title}. ${detail}`;
    return html`<${Sheet} title="Try ${quoted(label)}">
      ${sentences.slice(0, 3).map((text) => html`<p class="template" dir="auto">${text}</p>`)}
      <p id="prompt" role="status" class=${isHeard ? "success" : ""}>
        ${isHeard ? "Heard. It works." : obstacle ?? task}
      </p>
      ${state.status.paused && html`<${Switch} />`}
      <${Matches} clips=${clips.slice(0, 3)} />
      ${isHeard
        ? html`<${Button} class="primary" press=${() => open(Command, { label })}>Choose what it does<//>`
        : html`<p class="muted">If it comes as a near miss, open that and press Right.</p>`}
    <//>`;
  }
}
