// The page as a whole, and keeping it in step with the daemon.

import { SignedOut, ask, signIn } from "./api.js";
import { forgetSaved } from "./drafts.js";
import { Field, Form, Notice, html } from "./parts.js";
import { complain, load, loadModel, notify, nowNamed, state, update } from "./state.js";
import { render } from "./vendor/preact.js";
import { Changes } from "./views/changes.js";
import { Commands, Welcome } from "./views/commands.js";
import { Health, Sensitivity, showLevels } from "./views/health.js";
import { Heard } from "./views/heard.js";
import { Room } from "./views/room.js";

const [EVERY, EVERY_WHILE_AWAY, PATIENCE] = [200, 1500, 8000]; // milliseconds

async function enter(tokenOrLink) {
  await signIn(tokenOrLink);
  notify(""); // which may speak of an earlier, wrong link
}

function SignIn() {
  return html`<section id="sign-in" class="card">
    <h2>Sign in</h2>
    <p>This page can record the room, so it needs a token.</p>
    <${Form} verb="Open" submit=${({ token }) => enter(token)}>
      <${Field} title="Token or link" name="token" type="password" autocomplete="current-password" required />
    <//>
    <p class="muted">
      On Harken's machine, <code>harken web --link</code> shows the link, and a code to scan. The token alone is
      in <code>~/.config/harken/web-token</code>, unless another file was chosen.
    </p>
  </section>`;
}

function Main() {
  const { commands, changes, fault } = state;
  const isNew = commands?.length === 0 && [null, "no_model"].includes(fault);
  return html`<main>
    <div class="column">
      <${Health} />
      ${commands?.length > 0 && html`<${Heard} />`}
    </div>
    <div class="column">
      ${isNew && html`<${Welcome} />`}
      ${commands?.length > 0 && html`<${Commands} /><${Sensitivity} /><${Room} />`}
      ${(commands?.length > 0 || changes.length > 0) && html`<${Changes} />`}
    </div>
  </main>`;
}

function Page() {
  const { signedIn, status } = state;
  const sheet = signedIn && state.sheet;
  const label = nowNamed(state.sheet?.properties.label);
  return html`
    <header>
      <img src="icon.svg" alt="" width="28" height="28" />
      <h1>Harken</h1>
      <bdi class="muted">${signedIn && status?.daemon}</bdi>
    </header>
    ${signedIn === false ? html`<${SignIn} />` : html`<${Main} />`}
    ${sheet ? html`<${sheet.view} key=${sheet.key} ...${sheet.properties} label=${label} />` : html`<${Notice} />`}
  `;
}

const seen = {};

// Do the work if `value` is not what it was when the work last went well.
function onChange(name, value, work) {
  if (seen[name] === (seen[name] = JSON.stringify(value))) return;
  work()?.catch(() => setTimeout(() => delete seen[name], EVERY_WHILE_AWAY));
}

async function follow() {
  const { status, silent, levels, news } = await ask("live", {}, { signal: AbortSignal.timeout(PATIENCE) });
  const away = silent ? "Harken does not answer. It may be restarting." : "";
  if (!state.signedIn || away !== state.away) update({ signedIn: true, away });
  showLevels(status && !silent && !["deaf", "stopped"].includes(status.state) ? levels : []);
  if (!status || silent) return;
  document.title = `Harken: ${status.daemon}`;
  onChange("status", status, () => update({ status }));
  onChange("model", [status.run, status.revision, status.detail], () => loadModel().then(forgetSaved));
  onChange("clips", [status.run, news], () => load("clips"));
}

async function takeLink() {
  const link = location.hash;
  history.replaceState(null, "", location.pathname);
  const refuse = (error) => complain(error instanceof SignedOut ? new Error("That link has the wrong token.") : error);
  if (link) await enter(link).catch(refuse);
}

addEventListener("update", () => render(html`<${Page} />`, document.body));
// The second half of a double tap would press whatever the first has brought under the finger.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
addEventListener("hashchange", takeLink);
addEventListener("storage", () => load("clips").catch(() => {})); // another tab has recorded a take
await takeLink();
for (;;) {
  try {
    if (!document.hidden) await follow();
  } catch (error) {
    showLevels([]);
    update(error instanceof SignedOut ? { signedIn: false } : { away: error.message });
  }
  await new Promise((resolve) => setTimeout(resolve, state.away || !state.signedIn ? EVERY_WHILE_AWAY : EVERY));
}
