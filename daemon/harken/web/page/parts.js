// The pieces that the views are built of. A string only ever becomes text, so a label cannot be markup.

import { Unreachable } from "./api.js";
import { close, complain, notify, state } from "./state.js";
import htm from "./vendor/htm.js";
import { Component, h } from "./vendor/preact.js";

export { Component };
export const html = htm.bind(h);

export const Label = ({ children }) => html`<bdi class="label">${children}</bdi>`;
const reveal = (element) => queueMicrotask(() => element?.scrollIntoView({ block: "nearest" }));
export const Fault = ({ text }) => text && html`<p ref=${reveal} class="fault" role="alert">${text}</p>`;

// It ignores presses while it works, and shows what went wrong. A button that was `disabled` would lose the focus.
export class Button extends Component {
  render({ press, disabled, children, ...attributes }, { isBusy }) {
    const attempt = async () => {
      if (disabled || isBusy) return;
      this.setState({ isBusy: true });
      await (async () => press())().catch(complain);
      this.setState({ isBusy: false });
    };
    return html`<button type="button" aria-disabled=${Boolean(disabled || isBusy)} onClick=${attempt} ...${attributes}>
      ${children}
    </button>`;
  }
}

// `submit` gets the fields by name. What it throws is shown in place, or as a notice if the form has been closed.
export class Form extends Component {
  componentWillUnmount() {
    this.isGone = true;
  }

  render({ submit, verb, disabled, hidden, children }, { isBusy, fault }) {
    const attempt = async (event) => {
      event.preventDefault();
      if (disabled || isBusy) return;
      this.setState({ isBusy: true, fault: "" });
      try {
        await submit(Object.fromEntries(new FormData(event.target)), () => !this.isGone);
      } catch (error) {
        if (!this.isGone) this.setState({ fault: error.message });
        else complain(error instanceof Unreachable ? error : new Error(`Not saved. ${error.message}`));
      }
      this.setState({ isBusy: false });
    };
    return html`<form class="stack" hidden=${hidden} onSubmit=${attempt} onInput=${() => this.setState({ fault: "" })}>
      ${children}
      <${Fault} text=${fault} />
      <button class="primary" aria-disabled=${Boolean(disabled || isBusy)}>${isBusy ? "One moment…" : verb}</button>
    </form>`;
  }
}

function submitOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

// One that `wraps` is still one line of text, but a phone shows all of it.
export function Field({ title, hint, wraps, ...attributes }) {
  const hintId = hint && `hint-${attributes.name}`.replaceAll(" ", "-");
  return html`<div class="field">
    <label>${title}<${wraps ? "textarea" : "input"} dir="auto" autocomplete="off" autocapitalize="none" enterkeyhint="go"
      aria-describedby=${hintId} onKeyDown=${wraps && submitOnEnter} ...${attributes} /></label>
    ${hint && html`<p id=${hintId} class="muted">${hint}</p>`}
  </div>`;
}

// A control that shows the user's value from the moment that it is chosen until it has been saved or refused.
class Setting extends Component {
  saving = Promise.resolve();

  async save(value) {
    this.setState({ chosen: value });
    await (this.saving = this.saving.then(() => value !== this.props.value && this.props.save(value)).catch(complain));
    this.setState(({ chosen }) => (chosen === value ? { chosen: undefined } : {}));
  }
}

// `options` are pairs of a value and its text.
export class Choice extends Setting {
  render({ title, options, value }, { chosen = value }) {
    return html`<label class="field">${title}
      <select value=${chosen} onChange=${({ target }) => this.save(options[target.selectedIndex][0])}>
        ${options.map(([option, text]) => html`<option value=${option}>${text}</option>`)}
      </select>
    </label>`;
  }
}

const SETTLING = 600; // milliseconds, so that a few presses of an arrow key are one change

export class Slider extends Setting {
  render({ title, value }, { chosen = value }) {
    // A finger moves a slider as it lands. Only later does the browser find that it is scrolling, and cancel the pointer.
    const land = () => Object.assign(this, { isScrolling: false, before: this.state.chosen });
    const scroll = () => {
      this.isScrolling = true;
      this.setState({ chosen: this.before });
    };
    const move = ({ target }) => this.setState({ chosen: this.isScrolling ? this.before : target.valueAsNumber });
    const release = ({ target: { valueAsNumber } }) => {
      if (this.isScrolling) return;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.save(valueAsNumber), SETTLING);
    };
    // A screen reader moves it with no pointer and no key, so a scroll must not outlast its finger.
    const lift = () => setTimeout(() => (this.isScrolling = false));
    return html`<div class="row">
      <input type="range" min="0" max="1" step="0.05" class="grow" aria-label=${title} value=${chosen}
        onPointerDown=${land} onKeyDown=${land} onPointerCancel=${scroll} onTouchEnd=${lift}
        onInput=${move} onChange=${release} />
      <output aria-hidden="true">${chosen.toFixed(2)}</output>
    </div>`;
  }
}

export function Notice() {
  const { text, undo, isFault } = state.notice ?? {};
  return html`<div id="notice" role="status" class=${isFault && "fault"}>
    ${text && html`
      <p class="grow">${text}</p>
      <div class="row">
        ${undo && html`<${Button} key=${text} press=${undo}>Undo<//>`}
        <${Button} class="dismiss" aria-label="Dismiss" press=${() => notify("")}>×<//>
      </div>
    `}
  </div>`;
}

const show = (dialog) => queueMicrotask(() => dialog?.isConnected && dialog.showModal());

// All else is inert while a dialog is open, so the notice has to be inside it.
export function Sheet({ title, children }) {
  return html`<dialog ref=${show} aria-labelledby="sheet-title" onClose=${close}>
    <div class="row">
      <h2 id="sheet-title" class="grow"><bdi>${title}</bdi></h2>
      <${Button} class="dismiss" aria-label="Close" press=${close}>×<//>
    </div>
    <div class="stack body">${children}</div>
    <${Notice} />
  </dialog>`;
}
