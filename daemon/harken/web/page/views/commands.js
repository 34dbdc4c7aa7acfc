// What the model holds, and the ways to add to it.

import { discard, unsaved } from "../drafts.js";
import { Button, Label, Sheet, html } from "../parts.js";
import { open, silence, state } from "../state.js";
import { counted, quoted } from "../words.js";
import { Command } from "./command.js";
import { Recorder } from "./recorder.js";
import { Typing } from "./typing.js";

function Ways() {
  const ways = [
    ["Record a command", "In your own voice, and in any language.", () => open(Recorder, { kind: "command" })],
    ["Type a command", "Anyone can say it, and it can hold names and numbers.", () => open(Typing)],
    ["Teach a sound", "A doorbell, an alarm or a bark.", () => open(Recorder, { kind: "sound" })],
  ];
  return html`<ul class="lines">
    ${ways.map(([title, detail, press]) => html`<li>
      <${Button} class="opener" press=${press}>
        <span class="grow"><span class="label">${title}</span> <span class="muted">${detail}</span></span>
      <//>
    </li>`)}
  </ul>`;
}

const NewCommand = () => html`<${Sheet} title="New command"><${Ways} /><//>`;

function Unsaved() {
  return unsaved().map(({ label, kind, name, ids, takes, lost }) => {
    const whose = label || name ? quoted(label || name) : `a new ${kind}`;
    return html`<div class="row wrap unsaved">
      <p class="warning">${counted(takes.length || lost, kind === "sound" ? "unsaved clip" : "unsaved take")} of ${whose}${takes.length ? "" : ": lost in a restart"}</p>
      ${takes.length > 0 && html`<${Button} press=${() => open(Recorder, { label, kind })}>Continue<//>`}
      <${Button} class="danger" press=${() => discard({ label, kind }, ids)}>Discard<//>
    </div>`;
  });
}

export function Welcome() {
  return html`<section id="welcome" class="card">
    <h2>Teach Harken its first command</h2>
    <p>Say something, and see that the level moves. Then choose a way to teach it, and try it aloud.</p>
    <${Unsaved} />
    <${Ways} />
  </section>`;
}

function Row({ command, wakeWords }) {
  const { label, kind, takes, sentences = [], after, confusable } = command;
  const warning = silence(command) ?? ((confusable || takes.some((take) => take.problem)) && "Needs a look");
  const facts = [
    wakeWords.has(label) && "Wake word",
    { sound: "Sound", word: "Word" }[kind],
    sentences.length && counted(sentences.length, "sentence"),
    takes.length && counted(takes.length, kind === "sound" ? "clip" : "take"),
    after && `after ${quoted(after)}`,
  ];
  return html`<li>
    <${Button} class="opener" press=${() => open(Command, { label })}>
      <span class="grow">
        <${Label}>${label}<//>
        ${sentences[0] && sentences[0] !== label && html`<span class="muted" dir="auto">${sentences[0]}</span>`}
        <span class=${warning ? "warning" : "muted"}>${[...facts, warning].filter(Boolean).join(" · ")}</span>
      </span>
    <//>
  </li>`;
}

export function Commands() {
  const wakeWords = new Set(state.commands.map((command) => command.after));
  return html`<section id="commands" class="card">
    <div class="row">
      <h2 class="grow">Commands</h2>
      <${Button} class="primary" press=${() => open(NewCommand)}>New command<//>
    </div>
    <${Unsaved} />
    <ul class="lines">
      ${state.commands.map((command) => html`<${Row} key=${command.label} command=${command} wakeWords=${wakeWords} />`)}
    </ul>
  </section>`;
}
