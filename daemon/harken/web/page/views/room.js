// Recordings of the room, in which nobody gives a command.

import { Cancelled, ask } from "../api.js";
import { Button, Component, Form, Sheet, html } from "../parts.js";
import { change, confirmDone, open, state } from "../state.js";
import { counted, duration, quoted } from "../words.js";
import { Recording } from "./command.js";

class Recordings extends Component {
  render(_, { end }) {
    // The daemon saves it by itself, so this page may sleep meanwhile.
    const record = async ({ minutes }) => {
      this.setState({ end: performance.now() / 1000 + 60 * minutes });
      const worded = () => ({ text: "Added the recording of the room." });
      await change("background", { seconds: 60 * minutes }, worded, "")
        .catch((error) => (error instanceof Cancelled ? confirmDone("Cancelled. Nothing was kept.") : Promise.reject(error)))
        .finally(() => this.setState({ end: undefined }));
    };
    const isLive = state.status.state === "recording";
    return html`<${Sheet} title="The room">
      <p>Let the television, music or talk go on as usual, and give no command. Harken learns what to ignore.</p>
      <ul>
        ${state.background.map((take, index) => html`<${Recording} key=${take.id} take=${take} name="recording ${index + 1}" />`)}
      </ul>
      ${state.commands.filter((command) => command.in_background.some((stretch) => stretch.left_out)).map(({ label }) => html`
        <p class="muted">Somebody seems to say ${quoted(label)} in there, so Harken does not learn to ignore that part.</p>
      `)}
      ${isLive && html`<div class="row">
        <div class="grow">
          <p id="prompt" role="status" class="live">Recording. You can close this.</p>
          ${end && html`<p role="timer" class="muted">${duration(Math.max(0, end - performance.now() / 1000))} to go</p>`}
        </div>
        <${Button} press=${() => ask("cancel")}>Cancel<//>
      </div>`}
      <${Form} verb="Record the room" submit=${record} hidden=${isLive}>
        <label class="field">How long
          <select name="minutes">${[1, 3, 5].map((count) => html`<option value=${count}>${counted(count, "minute")}</option>`)}</select>
        </label>
        <p class="muted">No command fires meanwhile. The recording stays on Harken's machine, and is part of a backup.</p>
      <//>
    <//>`;
  }
}

export function Room() {
  const seconds = state.background.reduce((sum, take) => sum + take.seconds, 0);
  return html`<section class="card">
    <${Button} class="opener" press=${() => open(Recordings)}>
      <span class="grow">
        <span class="heading">The room</span>
        <span class="muted">${seconds ? `${duration(seconds)} recorded` : "Record its usual noise, for fewer false alarms."}</span>
      </span>
    <//>
  </section>`;
}
