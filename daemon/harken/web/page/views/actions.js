// What a command does, and how that last went.

import { ask } from "../api.js";
import { Button, Component, Field, Form, html } from "../parts.js";
import { confirmDone, load, nowNamed, state } from "../state.js";
import { ago, plain, quoted, sentence } from "../words.js";

const EVERY = 1500; // milliseconds
const RESULTS = { done: "Ran", failed: "Failed", held: "Held back" };

export const filedFor = (label) => state.actions.some(({ own, labels, after }) => !own && [...labels, after].includes(label));

async function hook(webhook, isWanted) {
  await ask(isWanted ? "hook" : "unhook", { ...webhook, label: nowNamed(webhook.label) });
  await load("actions");
  confirmDone(`${isWanted ? "Added" : "Deleted"} the webhook.`, () => hook(webhook, !isWanted));
}

function Action({ action: { own, target, after, daemon, active, runs }, label }) {
  const run = Object.hasOwn(runs, label) && runs[label];
  const conditions = ["From the actions file", after && `after ${quoted(after)}`, daemon && `in ${quoted(daemon)}`];
  return html`<li class="row">
    <span class="grow">
      <span>${sentence(target)}</span>
      <span class="muted address">${own ? own.webhook : conditions.filter(Boolean).join(" · ")}</span>
      <span class=${run && run.result !== "done" ? "warning" : "muted"}>
        ${run ? `${RESULTS[run.result]} ${ago(state.time - run.time)}${run.why && `. ${plain(run.why)}`}` : "Has not run yet"}
      </span>
      ${!active && html`<span class="warning">Not in use: the actions service is stopped, or started before this was written.</span>`}
    </span>
    ${own && html`<${Button} class="danger" aria-label="Delete webhook ${own.webhook}" press=${() => hook(own, false)}>Delete<//>`}
  </li>`;
}

export class Actions extends Component {
  componentDidMount() {
    const look = () => !document.hidden && load("actions").catch(() => {});
    this.timer = setInterval(look, EVERY);
    look();
  }

  componentWillUnmount() {
    clearInterval(this.timer);
  }

  render({ label }, { added = 0 }) {
    const answers = ({ own, labels, after }) => labels.includes(label) || (!own && labels.includes("*") && after !== label);
    const actions = state.actions.filter(answers);
    const add = async ({ address, method }) => {
      await hook({ label, webhook: address.trim(), method }, true);
      this.setState({ added: added + 1 }); // for an empty form
    };
    return html`
      <h3>What it does</h3>
      ${state.faulty && html`<p class="warning">The actions file has a mistake, so its actions cannot be shown.</p>`}
      <ul id="actions">${actions.map((action) => html`<${Action} key=${JSON.stringify(action.own)} action=${action} label=${label} />`)}</ul>
      ${!actions.length && html`<p class="muted">No webhook or program yet. Home Assistant and other subscribers hear of it anyway.</p>`}
      <details key=${added}>
        <summary class="opener">Add a webhook</summary>
        <${Form} verb="Add" submit=${add}>
          <${Field} title="Address" name="address" inputmode="url" wraps required spellcheck=${false} placeholder="http://…" />
          <label class="field">Method
            <select name="method">
              <option value="POST">POST what was heard</option>
              <option value="PUT">PUT what was heard</option>
              <option>GET</option>
            </select>
          </label>
        <//>
      </details>
    `;
  }
}
