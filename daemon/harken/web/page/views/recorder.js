// Recording takes through the daemon's microphone, for a new command or sound or for one that exists.

import { Cancelled, ask } from "../api.js";
import { amend, discard, draftFor } from "../drafts.js";
import { Button, Component, Fault, Field, Form, Sheet, html } from "../parts.js";
import { Play, stopPlaying } from "../player.js";
import { change, close, commandNamed, load, namesake, open, state } from "../state.js";
import { REASONS, counted, nameFault, quoted, sentence, tidied } from "../words.js";
import { stillWrong } from "./heard.js";
import { Trial } from "./trial.js";

const [ENOUGH, MOST] = [3, 50];

// Takes for a name that exists join that command only if the user says so.
export function NameField({ name, onName, join, ...attributes }) {
  const taken = namesake(tidied(name));
  return html`
    <${Field} title="Name" value=${name} onInput=${({ target }) => onName(target.value)} ...${attributes} />
    ${taken && html`<div class="row wrap">
      <p class="warning">There is already ${quoted(taken.label)}.</p>
      ${join(taken)}
    </div>`}
  `;
}

// A command that is being renamed may keep its `own` name, in other capitals.
export function newName(typed, own) {
  const name = tidied(typed);
  const isTaken = name !== own && ![undefined, own].includes(namesake(name)?.label);
  const fault = nameFault(name) ?? (isTaken && REASONS.label_taken);
  if (fault) throw new Error(fault);
  return name;
}

function advice({ kind, label }, count) {
  if (label && count) return "Save, or record more.";
  if (count >= ENOUGH) return "That is enough. Save it, or record more from other places.";
  if (kind === "sound" && count) return "One or two clips can do for a bell or a beep. A bark or a knock needs three or more.";
  if (count) return `${counted(ENOUGH - count, "more take")}, please.`;
  if (kind === "sound") return "Harken's microphone records, not this device's. Make the sound where it will usually be.";
  return `Harken's microphone records, not this device's. Say it ${label ? "" : `${ENOUGH} times `}from where you usually will.`;
}

export class Recorder extends Component {
  componentWillUnmount() {
    this.request?.abort(); // which ends the recording
  }

  async record(target) {
    stopPlaying();
    this.request = new AbortController();
    this.setState({ isRecording: true, fault: "" });
    try {
      const { clip } = await ask("record", { kind: target.kind === "sound" ? "sound" : "command" }, this.request);
      await load("clips");
      amend(target, { ids: [...draftFor(target).takes.map((take) => take.id), clip.id] });
    } catch (error) {
      if (!(error instanceof Cancelled)) this.setState({ fault: error.message });
    }
    this.setState({ isRecording: false });
  }

  render({ label, kind }, { isRecording, fault }) {
    const [target, exists] = [{ label, kind }, Boolean(commandNamed(label))];
    const { name, takes, lost } = draftFor(target);
    const ids = takes.map((take) => take.id);
    const noun = kind === "sound" ? "clip" : "take";

    async function save(_, isOpen) {
      const to = exists ? label : newName(name);
      const fields = { clips: ids, label: to, new: !exists, kind: exists ? undefined : kind };
      await change("keep", fields, (outcome) => ({
        text: `Saved ${counted(outcome.added, noun)} of ${quoted(to)}.`,
        warning: stillWrong(outcome),
      }));
      if (isOpen()) exists ? close() : open(Trial, { label: to });
      amend(target, { name: "", ids: draftFor(target).ids.filter((id) => !ids.includes(id)) });
    }
    function join(command) {
      const other = { label: command.label, kind };
      const move = () => {
        amend(other, { ids: [...draftFor(other).ids, ...ids] });
        amend(target, { name: "", ids: [] });
        open(Recorder, other);
      };
      return command.kind === kind && html`<${Button} disabled=${isRecording} press=${move}>Add to it<//>`;
    }
    // The prompt waits for the daemon, so that the start of the take is not lost.
    const isLive = isRecording && state.status.state === "recording";
    const cue = kind === "sound" ? "Make the sound now." : "Say it now, then pause.";

    return html`<${Sheet} title=${exists ? `Add to ${quoted(label)}` : kind === "sound" ? "Teach a sound" : `Record a ${kind}`}>
      <${Form} verb="Save" submit=${save} disabled=${isRecording || !takes.length}>
        ${!exists && html`<${NameField} name=${name} onName=${(name) => amend(target, { name })} join=${join}
          placeholder=${kind === "sound" ? "doorbell" : "lights on"} />`}
        <p id="prompt" role="status" class=${isLive ? "live" : "muted"}>
          ${isLive ? cue : isRecording ? "One moment…" : advice({ kind, label: exists }, takes.length)}
        </p>
        <${Button} class="soft" disabled=${takes.length >= MOST || isRecording !== isLive}
          press=${() => (isRecording ? ask("cancel") : void this.record(target))}>
          ${isRecording ? "Cancel" : `Record a ${noun}`}
        <//>
        <${Fault} text=${fault} />
        ${lost > 0 && html`<p class="warning">Harken no longer has ${counted(lost, `unsaved ${noun}`)}: a restart clears them.</p>`}
        <ul id="takes">
          ${takes.map((take, index) => html`<li key=${take.id} class="row">
            <${Play} id=${take.id} name="${noun} ${index + 1}" />
            <span class="grow">
              <span>${sentence(noun)} ${index + 1}</span>
              ${take.clipped > 0.001
                ? html`<span class="warning">Too loud: step back</span>`
                : html`<span class="muted">${take.seconds.toFixed(1)} s</span>`}
            </span>
            <${Button} class="danger" aria-label="Discard ${noun} ${index + 1}" press=${() => discard(target, [take.id])}>Discard<//>
          </li>`)}
        </ul>
      <//>
    <//>`;
  }
}
