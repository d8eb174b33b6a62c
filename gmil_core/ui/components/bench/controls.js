// Buttons that have keys, and the other small controls.
import { element } from "../dom.js";
import { historyKey } from "./keyboard.js";

const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Delete: "Del",
  Enter: "Enter",
  Redo: "Ctrl+Shift+Z",
};
const SAME_KEY = { Backspace: "Delete", "=": "+" };

export const row = (className, ...children) => element("div", `row ${className}`, {}, ...children);
export const spacer = () => element("span", "spacer");
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The keys of one mode. Each is made with its button, so that the two cannot disagree. */
export class Keys {
  #commands = new Map();

  bind(key, run, { repeats = false } = {}) {
    this.#commands.set(key, { run, repeats });
  }

  button(label, key, run, { title = label, look = "", repeats = false, showsKey = true } = {}) {
    const name = KEY_NAMES[key] ?? key.toUpperCase();
    const attributes = { type: "button", title: `${title} (${name})`, "aria-label": title };
    const made = element("button", look, attributes, element("span", "", {}, label));
    if (showsKey) made.append(element("kbd", "", {}, name));
    made.addEventListener("click", run);
    this.bind(key, (event) => made.disabled || run(event), { repeats });
    return made;
  }

  /** Whether the key is one of these. */
  press(event) {
    const key = historyKey(event) ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
    const command = this.#commands.get(SAME_KEY[key] ?? key);
    if (command && (command.repeats || !event.repeat)) command.run(event);
    return Boolean(command);
  }
}

export function choice(label, values, unit, current, change) {
  const options = [...new Set([...values, current])].sort((a, b) => a - b);
  const select = element("select", "", { "aria-label": label });
  select.append(...options.map((value) => new Option(`${value}${unit}`, value, false, value === current)));
  select.addEventListener("change", () => change(Number(select.value)));
  return element("label", "", {}, label, select);
}

/** `options` has a label for each value. */
export function namedChoice(label, options, current, change) {
  const select = element("select", "", { "aria-label": label });
  select.append(
    ...Object.entries(options).map(([value, name]) => new Option(name, value, false, value === `${current}`)),
  );
  select.addEventListener("change", () => change(select.value));
  return element("label", "", {}, label, select);
}

export function tickBox(label, title, current, change) {
  const box = element("input", "", { type: "checkbox" });
  box.checked = current;
  box.addEventListener("change", () => change(box.checked));
  return element("label", "", { title }, box, label);
}

/** Enter and Escape leave the box, so that the keys work again. */
export function textBox(label, placeholder, commit) {
  const box = element("input", "text", { "aria-label": label, placeholder, autocomplete: "off", maxlength: 500 });
  box.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "Escape") box.value = box.defaultValue;
    if (event.key === "Enter" || event.key === "Escape") box.blur();
  });
  box.addEventListener("blur", (event) => {
    if (box.value !== box.defaultValue) commit(box.value.trim(), event);
  });
  return box;
}

/** Shows what is saved, unless somebody is typing there. */
export function fillBox(box, text) {
  if (box.getRootNode().activeElement === box) return;
  box.defaultValue = text;
  box.value = text;
}
