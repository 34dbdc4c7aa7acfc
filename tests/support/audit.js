// What is wrong with the view that is shown, for an eye, a finger or a screen reader. Each fault is a line.
() => {
  const view = document.querySelector("dialog") ?? document.body;
  const shown = (selector) => [...view.querySelectorAll(selector)].filter((part) => part.checkVisibility());
  const faults = [];
  const fault = (what, part) => faults.push(`${what}: ${part.outerHTML.slice(0, 120)}`);

  for (const box of [document.documentElement, ...document.querySelectorAll("dialog, dialog .body")]) {
    if (box.scrollWidth > box.clientWidth) fault("wider than the screen", box);
  }

  // The contrast of WCAG 2.
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const behind = (part) => (part ? [...behind(part.parentElement), getComputedStyle(part).backgroundColor] : []);
  function luminance(layers) {
    for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  }
  function contrast(colour, part) {
    const ratio = luminance([...behind(part), colour]) / luminance(behind(part));
    return Math.max(ratio, 1 / ratio);
  }

  for (const control of shown("button, input, select, textarea, summary")) {
    const { width, height } = (control.type === "checkbox" ? control.labels[0] : control).getBoundingClientRect();
    const name = control.ariaLabel ?? (control.labels?.[0] ?? control).textContent;
    if (Math.min(width, height) < 43.5) fault("smaller than 44 px", control);
    if (!/[\p{L}\p{N}]/u.test(name)) fault("without a name", control);
    if (control.closest(".field") && contrast(getComputedStyle(control).borderColor, control.parentElement) < 3) {
      fault("a faint edge", control);
    }
  }

  for (const part of shown(":not(textarea, option, .address)")) {
    for (const text of [...part.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) {
      if (contrast(getComputedStyle(part).color, part) < 4.5) fault("faint", part);
      for (const { 0: word, index } of text.data.matchAll(/\w+/g)) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        if (range.getClientRects().length > 1) fault(`a break inside “${word}”`, part);
      }
    }
  }
  return faults;
}
