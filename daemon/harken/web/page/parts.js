// The pieces that the page is built of. Strings only ever become text nodes, so a label cannot be markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const labelled = (label) => element("bdi", { className: "label" }, label);
export const note = (text, className = "muted") => element("p", { className }, text);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(seconds) {
  const units = [[86400, "d"], [3600, "h"], [60, "min"]];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit}`;
}

let hiding;

// No text hides it. Without `seconds`, it stays until the next.
export function toast(text, seconds) {
  Object.assign($("toast"), { textContent: sentence(text), hidden: !text });
  clearTimeout(hiding);
  if (seconds) hiding = setTimeout(() => toast(""), 1000 * seconds);
}

// A handler that disables its control while it works, and shows what went wrong.
export function attempt(work) {
  return async ({ currentTarget: control }) => {
    const hadFocus = document.activeElement === control;
    control.disabled = true;
    try {
      await work(control);
    } catch (error) {
      toast(error.message, 10);
    } finally {
      control.disabled = false;
      if (hadFocus && document.activeElement === document.body) control.focus();
    }
  };
}

export function button(text, work, properties = {}) {
  return element("button", { type: "button", onclick: attempt(work), ...properties }, text);
}

export function slider(name, value, change) {
  const shown = element("output", {});
  const input = element("input", { type: "range", min: 0, max: 1, step: 0.05, className: "grow", ariaLabel: name });
  const row = element("div", { className: "row" }, input, shown);
  input.oninput = () => (shown.value = input.valueAsNumber.toFixed(2));
  input.onchange = attempt(() =>
    change(input.valueAsNumber).catch((error) => {
      row.set(value);
      throw error;
    }),
  );
  row.set = (next) => {
    input.value = value = next;
    shown.value = next.toFixed(2);
  };
  row.set(value);
  return row;
}
