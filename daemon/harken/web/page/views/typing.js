// Typing a command, or a sentence for one that exists.

import { Button, Component, Field, Form, Sheet, html } from "../parts.js";
import { change, commandNamed, open, state } from "../state.js";
import { quoted, tidied } from "../words.js";
import { NameField, newName } from "./recorder.js";
import { Trial } from "./trial.js";

const LANGUAGES = ["en", "de", "es", "fr", "it", "nl"]; // to choose from; any other can be typed

// {room} and {room:place} name the list "room". {0..100} names none.
const listsIn = (text) => [...new Set([...text.matchAll(/\{([^{}:.]+)(?::[^{}]*)?\}/g)].map(([, name]) => tidied(name)))];

const usersOf = (list) => state.commands.filter(({ sentences = [] }) => sentences.some((text) => listsIn(text).includes(list)));

function listHint(list, label) {
  const others = usersOf(list).filter((other) => other.label !== label).map((other) => quoted(other.label));
  return `With commas between.${others.length ? ` A change here also holds for ${others.join(", ")}.` : ""}`;
}

// Each language has lists of its own.
function isForeign(list, language) {
  return usersOf(list).length > 0 && !usersOf(list).some(({ languages }) => languages.includes(language));
}

export class Typing extends Component {
  state = { text: this.props.text ?? "", name: "" };

  render({ label, edits }, { text, name }) {
    const command = commandNamed(label);
    const known = (list) => (Object.hasOwn(state.lists, list) ? state.lists[list].join(", ") : "");
    const spoken = [...(command?.languages ?? []), ...state.commands.flatMap((other) => other.languages ?? [])];

    async function save({ code, replace, ...values }, isOpen) {
      const [sentence, language] = [tidied(text), code.trim()];
      if (!sentence) throw new Error("Type what you will say.");
      const to = command ? label : newName(tidied(name) || sentence);
      const changed = listsIn(text).filter((list) => values[`{${list}}`] !== known(list) || isForeign(list, language));
      const lists = Object.fromEntries(changed.map((list) => [list, values[`{${list}}`].split(/[,،、，\n]/)]));
      await change("type", { sentence, label: to, new: !command, lists, language, replace: Boolean(replace) });
      if (isOpen()) open(Trial, { label: to });
    }
    const join = (other) => other.kind === "command" && html`
      <${Button} press=${() => open(Typing, { label: other.label, text })}>Add to it<//>
    `;

    return html`<${Sheet} title=${!command ? "Type a command" : edits ? "Edit the sentence" : "Add a sentence"}>
      <${Form} verb="Save and try it" submit=${save}>
        <${Field} title="What you will say" wraps required placeholder="turn on the {room} light" value=${text}
          onInput=${({ target }) => this.setState({ text: target.value })} />
        <dl class="syntax muted">
          <dt>{room}</dt><dd>one of a list</dd>
          <dt>{0..100:level}</dt><dd>a number</dd>
          <dt>(on|off)</dt><dd>either word</dd>
          <dt>[please]</dt><dd>may be left out</dd>
        </dl>
        ${listsIn(text).map((list) => html`<${Field} key=${list} title="What {${list}} can be" name="{${list}}" wraps
          defaultValue=${known(list)} placeholder="kitchen, hall, living room" hint=${listHint(list, label)} />`)}
        ${!command && html`<${NameField} name=${name} onName=${(name) => this.setState({ name })} join=${join}
          placeholder=${tidied(text) || "the sentence itself"} />`}
        <${Field} title="Language" name="code" list="languages" required defaultValue=${spoken[0] ?? "en"}
          hint="Its code, such as en for English." />
        <datalist id="languages">
          ${LANGUAGES.map((code) => html`<option value=${code}>${new Intl.DisplayNames("en", { type: "language" }).of(code)}</option>`)}
        </datalist>
        ${command?.sentences?.length > 0 && html`<label class="row">
          <input type="checkbox" name="replace" defaultChecked=${edits && command.sentences.length === 1} />
          In place of ${command.sentences.length === 1 ? "the sentence" : "all the sentences"} typed for it before
        </label>`}
      <//>
    <//>`;
  }
}
