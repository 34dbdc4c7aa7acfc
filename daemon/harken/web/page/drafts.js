// Takes that have yet to be saved. Their audio is in the daemon's memory, and the browser remembers which they are.
// A draft is for the command `label`, or else for a new one of its `kind`, which is to be called `name`.

import { confirmDone, nowNamed, state, update } from "./state.js";

const stored = () => JSON.parse(localStorage.getItem("drafts") ?? "[]");
const isFor = (draft, { label, kind }) => nowNamed(draft.label) === nowNamed(label) && draft.kind === kind;

export function draftFor(target) {
  const draft = stored().find((draft) => isFor(draft, target)) ?? { ...target, name: "", ids: [] };
  const held = draft.ids.map((id) => state.clips.find((clip) => clip.id === id)).filter(Boolean);
  return { ...draft, label: nowNamed(draft.label), takes: held.filter((clip) => !clip.kept), lost: draft.ids.length - held.length };
}

export const unsaved = () => stored().map(draftFor).filter(({ takes, lost }) => takes.length || lost);

// A save goes through also if the page that asked for it has been closed.
export function forgetSaved() {
  const isKept = (id) => state.clips.some((clip) => clip.id === id && clip.kept);
  for (const draft of stored().filter(({ ids }) => ids.some(isKept))) {
    amend(draft, { name: "", ids: draft.ids.filter((id) => !isKept(id)) });
  }
}

export function discard(target, ids) {
  amend(target, { ids: draftFor(target).ids.filter((id) => !ids.includes(id)) });
  confirmDone("Discarded.", () => {
    amend(target, { ids: [...new Set([...draftFor(target).ids, ...ids])] });
    confirmDone("Put back.");
  });
}

export function amend(target, changes) {
  const { label, kind, name, ids } = { ...draftFor(target), ...changes };
  const others = stored().filter((draft) => !isFor(draft, target));
  localStorage.setItem("drafts", JSON.stringify(name || ids.length ? [...others, { label, kind, name, ids }] : others));
  update();
}
