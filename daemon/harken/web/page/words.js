// What the page says. The daemon words its messages for a terminal, with ids, paths and commands to type.

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const stopped = (text) => (/[.?]$|^$/.test(text) ? text : `${text}.`);
export const quoted = (label) => `“\u2068${label}\u2069”`; // isolated, or a right-to-left name would turn its line

export function duration(seconds) {
  const units = [[86400, "d"], [3600, "h"], [60, "min"]];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)}\u00a0${unit}`;
}

export const ago = (seconds) => (seconds < 3 ? "just now" : `${duration(seconds)}\u00a0ago`);
export const dated = (date) => date.toLocaleString([], { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });

// The daemon names what it records by the time, and an earlier release added an id.
const RECORDED = /(\d{4}-\d\d-\d\d) (\d\d)\.(\d\d)(?:\.\d\d| [0-9a-f]{8})/;

export function caption({ name, seconds }) {
  const [, day, hour, minute] = RECORDED.exec(name) ?? [];
  const origin = day ? dated(new Date(`${day}T${hour}:${minute}`)) : !/^[0-9a-f]{16}\./.test(name) && name;
  return [seconds && (seconds < 60 ? `${seconds.toFixed(1)} s` : duration(seconds)), origin].filter(Boolean).join(" · ");
}

const QUOTATION = /“((?:“[^”]*”|[^”])*)”|(?<!\w)'((?:\\.|[^'\\])*)'(?!\w)|"((?:\\.|[^"\\])*)"/g;

// Between straight quotes, the daemon writes a name as Python would.
const unescaped = (text) => text.replace(/\\(?:x(\w{2})|u(\w{4})|U(\w{8})|(.))/g, (_, short, long, longest, sign) =>
  sign ?? String.fromCodePoint(parseInt(short ?? long ?? longest, 16)));

// The daemon's terms, and the page's.
const TERMS = [
  [/\bthe daemon\b/g, "Harken"],
  [/\b(the new|\d+) label/g, "$1 command"],
  [/\bbackground recording(s?)/g, "recording$1 of the room"],
  [/\bfires auto\b/, "counts as suits its length"],
  [/\bfires alone\b/, "counts only between pauses"],
  [/\bfires anywhere\b/, "counts also amid other words"],
  [/\bvoices enrolled\b/, "only for the voices in its takes"],
  [/\bvoices anyone\b/, "for anyone"],
  [/\bRemoved\b/, "Deleted"],
];

// Without the clauses that only a terminal can use. What is in quotes is the user's, and stays as it is.
export function plain(message) {
  const quotes = [];
  const hide = (_, curly, single, double) => `\0${quotes.push(curly ?? unescaped(single ?? double)) - 1}\0`;
  const text = message
    .replace(QUOTATION, hide)
    .replace(new RegExp(`^${RECORDED.source}(: )?`), (...found) => (found[4] ? "" : "the recording"))
    .replace(new RegExp(` ${RECORDED.source}`, "g"), "")
    .split(/(?=[:;,] )/)
    .filter((clause) => !/`|\s--\w|\b[0-9a-f]{16}\b/.test(clause))
    .join("")
    .replace(/^[:;,] /, "");
  const worded = TERMS.reduce((text, [term, own]) => text.replace(term, own), text);
  return sentence(worded).replace(/\0(\d+)\0/g, (_, index) => quoted(quotes[index]));
}

export const REASONS = {
  no_model: "Harken has no commands yet. Teach it one first.",
  damaged_model: "The file that holds your commands is damaged.",
  newer_model: "The file that holds your commands is from a newer Harken, so this one cannot use it.",
  unwritable: "Harken cannot save, so nothing has changed. Its disk may be full or read-only.",
  unknown_label: "That command is no longer there.",
  label_taken: "There is already a command with that name. Choose another.",
  unknown_recording: "Harken no longer has that recording.",
  unknown_change: "That change can no longer be undone or redone.",
  changed_since: "A later change rests on that one. Undo the later one first, under Changes.",
  no_espeak: "Typed commands need the package espeak-ng, which Harken's machine lacks. You can record this one instead.",
};

export function explained(status, { error, reason }) {
  if (status === 503) return "Harken does not answer. It may be restarting.";
  return REASONS[reason] ?? stopped(plain(error) || "That did not work");
}

const LONGEST_NAME = 100; // characters, as the daemon counts them

// As the daemon spells it, and without the invisible spaces that come with pasting.
export const tidied = (name) => name.normalize("NFC").replace(/[\u200b\u2060\ufeff]/g, "").replace(/\s+/g, " ").trim();

export function nameFault(name) {
  if (!name.replace(/[\p{C}\p{Z}\p{M}\p{Default_Ignorable_Code_Point}\u2800]/gu, "")) return "Give it a name.";
  if ([...name].length > LONGEST_NAME) return `A name has at most ${LONGEST_NAME} characters.`;
}
