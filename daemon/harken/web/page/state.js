// All that the page shows, in one object. The views are functions of it, and `update` draws them again.

import { Unreachable, ask } from "./api.js";
import { plain } from "./words.js";

export const state = {
  signedIn: undefined,
  status: undefined, // the daemon's latest
  away: "", // why there is no newer one
  commands: undefined,
  background: [],
  lists: {},
  renamed: {}, // from old labels to today's
  fault: null, // of the model file
  changes: [],
  clips: [],
  actions: [],
  faulty: false, // whether the actions file is
  time: 0, // on the clock of the actions
  sheet: undefined, // the view that lies over the page, with its properties
  notice: undefined,
};

export function update(changes) {
  Object.assign(state, changes);
  dispatchEvent(new Event("update"));
}

export const commandNamed = (label) => state.commands?.find((command) => command.label === label);
export const nowNamed = (label) => (Object.hasOwn(state.renamed, label ?? "") ? state.renamed[label] : label);
export const namesake = (name) => state.commands?.find(({ label }) => label.toLowerCase() === name.toLowerCase());

// Why a command cannot fire, whatever is said.
export function silence({ sensitivity, after }) {
  if (!sensitivity) return "Switched off";
  if (after && commandNamed(after)?.sensitivity === 0) return "Its wake word is switched off";
}

let sheets = 0;
let opener; // which gets the focus back

export function open(view, properties = {}) {
  if (!state.sheet) opener = document.activeElement;
  update({ sheet: { view, properties, key: ++sheets } });
}

export function close() {
  update({ sheet: undefined });
  opener?.focus({ preventScroll: true });
}

// One at a time, so that an older answer never replaces a newer one.
let loading = Promise.resolve();

export function load(...requests) {
  const work = async () => {
    const replies = await Promise.all(requests.map((request) => ask(request)));
    const fetched = performance.now() / 1000;
    for (const clip of replies.flatMap((reply) => reply.clips ?? [])) clip.made = fetched - clip.age;
    update(Object.assign({}, ...replies));
  };
  return (loading = loading.then(work, work));
}

export const loadModel = () => load("commands", "history", "clips");

let hiding;

// It stays until it is dismissed, or the next takes its place, unless it has `seconds`.
export function notify(text, { seconds, ...more } = {}) {
  clearTimeout(hiding);
  if (seconds) hiding = setTimeout(() => notify(""), 1000 * seconds);
  update({ notice: text ? { text, ...more } : undefined });
}

export const complain = (error) => notify(error.message, { isFault: true });
export const confirmDone = (text, undo) => notify(text, { undo, seconds: 20 });

// A change to the model, with its Undo. `worded` may put the outcome in other words, and add a `warning`.
export async function change(command, fields, worded = () => ({}), meanwhile = "Saving…") {
  notify(meanwhile);
  const outcome = await ask(command, fields).catch((error) => {
    if (state.notice?.text === meanwhile) notify("");
    // The daemon finishes what it has begun, also if this phone has gone to sleep.
    if (error instanceof Unreachable) error.message = "Lost touch with Harken. Changes will show whether that was saved.";
    throw error;
  });
  await loadModel().catch(() => {}); // it is saved all the same, and the page catches up by itself
  const { text = `${plain(outcome.summary)}.`, warning } = worded(outcome);
  const undo = outcome.change && !["undo", "redo"].includes(command) && (() => change("undo", { change: outcome.change }));
  const warnings = [warning, ...outcome.skipped.map((line) => `One was left out. ${plain(line)}.`)].filter(Boolean);
  warnings.length ? notify([text, ...warnings].join(" ").trim(), { undo, isFault: true }) : confirmDone(text, undo);
  return outcome;
}
