// The model's history, and its backup.

import { ask } from "../api.js";
import { Button, Sheet, html } from "../parts.js";
import { change, confirmDone, open, state } from "../state.js";
import { dated, plain, quoted } from "../words.js";

async function download() {
  const href = URL.createObjectURL(await ask("backup"));
  const download = `${state.status.daemon}-${new Date().toLocaleDateString("sv")}.harken`; // Swedish dates are ISO's
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  confirmDone(`Made the backup ${quoted(download)}. It holds your recordings, but no webhooks.`);
}

function History() {
  const erase = () => confirm("Erase all deleted recordings? No change so far can be undone after that.") && change("erase");
  // The daemon lists an undone change as the latest, which would move another's button under the finger.
  const changes = [...state.changes].sort((one, other) => other.id - one.id);
  return html`<${Sheet} title="Changes">
    <ul class="lines">
      ${changes.map(({ id, time, summary, undone }) => html`<li key=${id} class="row">
        <span class="grow">
          <span id="change-${id}" class=${undone ? "undone" : ""}>${plain(summary)}</span>
          <span class="muted">${dated(new Date(1000 * time))}</span>
        </span>
        <${Button} aria-describedby="change-${id}" press=${() => change(undone ? "redo" : "undo", { change: id })}>
          ${undone ? "Redo" : "Undo"}
        <//>
      </li>`)}
    </ul>
    ${changes.length ? html`
      <p class="muted">Harken keeps deleted recordings, so that they can come back.</p>
      <${Button} class="danger" press=${erase}>Erase them for good<//>
    ` : html`<p class="muted">There is nothing to undo.</p>`}
  <//>`;
}

export function Changes() {
  return html`<section class="card">
    <${Button} class="opener" press=${() => open(History)}>
      <span class="grow"><span class="heading">Changes</span> <span class="muted">Undo any of the latest.</span></span>
    <//>
    <${Button} press=${download}>Download a backup<//>
  </section>`;
}
