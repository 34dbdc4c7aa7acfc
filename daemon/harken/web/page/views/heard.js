// Recent detections and near misses, to replay and to correct.
//
// The list moves whenever something is heard, so nothing in it changes the model. A row opens a sheet that holds still.

import { Button, Component, Form, Label, Sheet, html } from "../parts.js";
import { Play } from "../player.js";
import { change, close, commandNamed, open, state, update } from "../state.js";
import { ago, quoted } from "../words.js";

const SHOWN = 5;
const SETTLING = 700; // milliseconds after the list has moved, in which a press was meant for what was there before

export const matches = () => state.clips.filter((clip) => clip.type !== "take");

function verdict({ kept, holder, label }) {
  return kept === "right" && holder !== label ? `Kept as ${quoted(holder)}` : kept && `Marked ${kept}`;
}

export function Match({ clip }) {
  const facts = [clip.type === "near_miss" && "Near miss", `${Math.round(100 * clip.confidence)}%`];
  const slots = Object.entries(clip.slots);
  return html`<span class="grow ${clip.type}">
    <${Label}>${clip.label}<//>
    ${slots.length > 0 && html`<span class="slots">
      ${slots.map(([name, value]) => html`<span class="slot"><bdi>${name}</bdi> <b><bdi>${String(value)}</bdi></b></span>`)}
    </span>`}
    <span class="muted">${[...facts, ago(performance.now() / 1000 - clip.made), verdict(clip)].filter(Boolean).join(" · ")}</span>
  </span>`;
}

export class Matches extends Component {
  render({ clips }) {
    if (this.newest !== clips[0]?.id) {
      [this.newest, this.stillAt] = [clips[0]?.id, performance.now() + SETTLING];
      setTimeout(update, SETTLING + 20);
    }
    const isMoving = performance.now() < this.stillAt;
    return html`<ul class="heard">
      ${clips.map((clip) => html`<li key=${clip.id} data-clip=${clip.id} class="row">
        <${Play} id=${clip.id} name=${clip.label} />
        <${Button} class="opener" disabled=${isMoving} press=${() => open(Correction, { clip })}><${Match} clip=${clip} /><//>
      </li>`)}
    </ul>`;
  }
}

export class Heard extends Component {
  render(_, { showsAll }) {
    const clips = matches();
    return html`<section id="heard" class="card">
      <h2>Recently heard</h2>
      <p class="muted">${clips.length ? "Open one to say whether it was right." : "Nothing yet. Say one of your commands."}</p>
      <${Matches} clips=${showsAll ? clips : clips.slice(0, SHOWN)} />
      ${!showsAll && clips.length > SHOWN && html`<${Button} press=${() => this.setState({ showsAll: true })}>Show older<//>`}
    </section>`;
  }
}

// The daemon listens to a corrected clip again, and this is what it still gets wrong.
export function stillWrong({ unmended: [first] }) {
  if (!first) return;
  const { reason, label, holder, in_the_way: id } = first;
  const number = commandNamed(holder)?.takes.findIndex((take) => take.id === id) + 1;
  const twin = `${number ? `take ${number}` : "a clip that is marked wrong"} of ${quoted(holder)}`;
  const because = id ? `, because it is too like ${twin}. If that one is a mistake, delete it.` : ".";
  if (reason === "still_fires") return `It still fires ${quoted(label)}${because} Lowering its sensitivity may help.`;
  if (reason === "heard_as_another") return `It is still heard as ${quoted(holder)}${because} More takes may help.`;
  return `It still does not fire ${quoted(label)}${because} More takes, or a higher sensitivity, may help.`;
}

function Correction({ clip: opened }) {
  const clip = state.clips.find(({ id }) => id === opened.id);
  if (!clip) return html`<${Sheet} title=${opened.label}><p>Harken no longer has that clip.</p><//>`;
  const command = commandNamed(clip.label);
  const others = state.commands.filter((other) => other !== command && other.kind !== "word");

  function mark(fields, text) {
    close();
    return change("keep", { clips: [clip.id], new: false, ...fields }, (outcome) => {
      const warning = stillWrong(outcome);
      return { text: warning ? "Marked." : text, warning };
    });
  }
  const keepAs = ({ label }) => mark({ label }, `Kept as a take of ${quoted(label)}.`);
  const wrong = () =>
    mark({ wrong: true }, `That clip ${clip.type === "near_miss" ? "does not fire" : "no longer fires"} ${quoted(clip.label)}.`);
  const unmark = () => change("remove", { take: clip.take, label: clip.holder ?? undefined }, () => ({ text: "Took the mark back." }));

  return html`<${Sheet} title="Was this right?">
    <div class="row"><${Play} id=${clip.id} name=${clip.label} /><${Match} clip=${clip} /></div>
    ${clip.text && html`<p>It heard ${quoted(clip.text)}.</p>`}
    ${clip.kept ? html`<${Button} press=${unmark}>Take the mark back<//>` : html`
      ${command ? html`<div class="pair">
        <${Button} class="soft" press=${() => keepAs(command)}>Right<//>
        <${Button} class="soft danger" press=${wrong}>Wrong<//>
      </div>` : html`<p class="warning">There is no longer a command of that name.</p>`}
      ${others.length > 0 && html`<details>
        <summary class="opener">I said something else</summary>
        <${Form} verb="Keep as that" submit=${keepAs}>
          <label class="field">What you said
            <select name="label" required>
              <option value="">Choose a command</option>
              ${others.map(({ label }) => html`<option key=${label} value=${label}>${label}</option>`)}
            </select>
          </label>
        <//>
      </details>`}
    `}
  <//>`;
}
