// One command: what it was taught, what it does, and its settings.

import { Button, Choice, Field, Form, Sheet, Slider, html } from "../parts.js";
import { Play } from "../player.js";
import { change, close, commandNamed, open, silence, state } from "../state.js";
import { caption, counted, plain, quoted, sentence } from "../words.js";
import { Actions, filedFor } from "./actions.js";
import { Recorder, newName } from "./recorder.js";
import { Trial } from "./trial.js";
import { Typing } from "./typing.js";

const SOUNDS = {
  signal: "It is the same every time, so Harken listens for exactly this.",
  kind: "It differs each time, so Harken listens for anything of its kind. More clips help.",
};

export function Recording({ take, name, label }) {
  const remove = () => change("remove", { take: take.id, label }, () => ({
    text: `Deleted ${name}${label && !commandNamed(label) ? `, and with it ${quoted(label)}` : ""}.`,
  }));
  return html`<li class="row">
    <${Play} id=${take.id} name=${name} />
    <span class="grow">
      ${sentence(name)}
      <span class="muted">${caption(take)}</span>
      ${take.problem && html`<span class="warning">${plain(take.problem)}</span>`}
    </span>
    <${Button} class="danger" aria-label="Delete ${name}" press=${remove}>Delete<//>
  </li>`;
}

function Settings({ command }) {
  const { label, kind, sensitivity, placement, after, within, voices, sentences = [] } = command;
  const followers = state.commands.filter((other) => other.after === label).map((other) => quoted(other.label));
  const wakeWords = state.commands.filter((other) => other !== command && other.kind === "command" && !other.after);
  const waits = [...new Set([3, 5, 10, 30, 60, within])].sort((one, other) => one - other);
  const setting = (key) => (value) => change("set", { label, [key]: value });
  return html`
    <h3>Sensitivity</h3>
    <${Slider} title="Sensitivity of ${label}" value=${sensitivity} save=${setting("sensitivity")} />
    ${!sensitivity && html`<p class="warning">At 0 it never fires.</p>`}
    ${sensitivity > 0 && silence(command) && html`<p class="warning">${silence(command)}, so it never fires.</p>`}
    ${kind === "command" && html`
      <h3>When it counts</h3>
      ${followers.length ? html`<p>It is the wake word of ${followers.join(", ")}.</p>` : html`
        <${Choice} title="Wake word" value=${after ?? ""} save=${setting("after")} options=${[
          ["", "None"], ...wakeWords.map(({ label }) => [label, label]),
        ]} />
        ${!after && html`<p class="muted">To have one, add a command such as “hey harken”, and choose it here.</p>`}
      `}
      ${after && html`
        <${Choice} title="Time to say it after that" value=${within} save=${setting("within")}
          options=${waits.map((seconds) => [seconds, counted(seconds, "second")])} />
      `}
      ${!sentences.length && html`
        <${Choice} title="Who can say it" value=${voices} save=${setting("voices")} options=${[
          ["anyone", "Anyone"], ["enrolled", "The voices in its takes"],
        ]} />
        ${voices === "enrolled" && html`<p class="muted">This is no lock: a similar voice or a recording gets through.</p>`}
      `}
      <${Choice} title="It counts" value=${placement} save=${setting("fires")} options=${[
        ["auto", "As suits its length"], ["alone", "Only between pauses"], ["anywhere", "Also amid other words"],
      ]} />
    `}
  `;
}

function Rename({ label }) {
  async function rename({ name }, isOpen) {
    const to = newName(name, label);
    if (to !== label) await change("rename", { label, to });
    if (isOpen()) open(Command, { label: to });
  }
  return html`<${Sheet} title="Rename ${quoted(label)}">
    <${Form} verb="Rename" submit=${rename}>
      <${Field} title="Name" name="name" defaultValue=${label} />
      <p class="muted">What you say stays the same. Its webhooks follow it, but other programs will get the new name.</p>
      ${filedFor(label) && html`<p class="warning">The actions file names it. Those actions stop until it has the new name.</p>`}
    <//>
  <//>`;
}

export function Command({ label }) {
  const command = commandNamed(label);
  if (!command) return html`<${Sheet} title=${label}><p>There is no longer a command of this name.</p><//>`;
  const { kind, takes, wrong, sentences = [], confusable, nearest, sound } = command;
  const noun = kind === "sound" ? "clip" : "take";

  function remove() {
    close();
    return change("remove", { label }, () => ({ text: `Deleted ${quoted(label)}.` }));
  }
  return html`<${Sheet} title=${label}>
    ${confusable && html`<p class="warning">Easily confused with ${quoted(nearest)}.</p>`}
    ${sound && html`<p class="muted">${SOUNDS[sound]}</p>`}
    ${sentences.map((text) => html`<div class="row">
      <p class="template grow" dir="auto">${text}</p>
      <${Button} aria-label="Edit ${text}" press=${() => open(Typing, { label, text, edits: true })}>Edit<//>
    </div>`)}
    <ul>
      ${takes.map((take, index) => html`<${Recording} key=${take.id} take=${take} label=${label} name="${noun} ${index + 1}" />`)}
      ${wrong.map((take, index) => html`<${Recording} key=${take.id} take=${take} label=${label} name="wrong clip ${index + 1}" />`)}
    </ul>
    <div class="row wrap">
      <${Button} press=${() => open(Recorder, { label, kind })}>Add ${noun}s<//>
      ${kind === "command" && html`<${Button} press=${() => open(Typing, { label })}>Add a sentence<//>`}
      ${kind !== "word" && html`<${Button} press=${() => open(Trial, { label })}>Try it<//>`}
    </div>
    ${kind !== "word" && html`<${Actions} label=${label} /><${Settings} command=${command} />`}
    <div class="row spread last">
      <${Button} press=${() => open(Rename, { label })}>Rename<//>
      <${Button} class="danger" press=${remove}>Delete ${kind}<//>
    </div>
  <//>`;
}
