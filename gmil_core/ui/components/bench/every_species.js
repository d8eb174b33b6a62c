// While listening: which of all the project's species are in this file.

import { element } from "../dom.js";
import { row, textBox } from "./controls.js";

export class EverySpecies {
  #mode;
  #give;
  #chips = element("span", "row chips");
  #listed = "";

  /** `give` takes changes of labels, each with its species' name. */
  constructor(mode, give, next) {
    this.#mode = mode;
    this.#give = give;
    const another = textBox("Another species in this file", "Add a species (S)", (name) => {
      another.value = "";
      const known = this.#every.find((each) => each.name.toLowerCase() === name.toLowerCase());
      if (name && mode.shown && !known?.present) give([this.#change(known ?? { name, label: "" }, "yes")]);
    });
    const finish = (event) => {
      if (!mode.saw(event)) return;
      const unsaid = this.#every.filter((each) => !each.label && !each.hasPlace);
      if (unsaid.length > 0) give(unsaid.map((each) => this.#change(each, "no")));
      next();
    };
    mode.keys.bind("s", () => another.focus());
    for (let at = 0; at < 9; at += 1) mode.keys.bind(`${at + 1}`, (event) => this.#toggle(this.#every[at], event));
    const title = "The other species are not in this file";
    this.root = row("", this.#chips, another, mode.keys.button("No others: next file", "Enter", finish, { title }));
  }

  get #every() {
    return this.#mode.shown?.everySpecies ?? [];
  }

  /** The list with a change that is still on its way. */
  static changed(every, { species, text }) {
    const own = { label: text, present: text === "yes" };
    if (!every.some((each) => each.name === species)) return [...every, { name: species, ...own }];
    return every.map((each) => (each.name === species ? { ...each, ...own } : each));
  }

  redraw() {
    if (!this.#mode.shown || this.#listed === JSON.stringify(this.#every)) return;
    this.#listed = JSON.stringify(this.#every);
    const chips = this.#every.map((each, at) => {
      const isHere = Boolean(each.present || each.hasPlace);
      const sign = isHere ? "✓ " : each.label ? "✕ " : "";
      const chip = element("button", isHere ? "yes" : "", { type: "button", "aria-pressed": isHere }, sign + each.name);
      if (at < 9) chip.append(element("kbd", "", {}, `${at + 1}`));
      chip.addEventListener("click", (event) => this.#toggle(each, event));
      return chip;
    });
    this.#chips.replaceChildren(...chips);
  }

  #change({ name, label }, text) {
    return { species: name, place: [], text, was: label };
  }

  #toggle(species, event) {
    if (species && this.#mode.saw(event)) this.#give([this.#change(species, species.present ? "" : "yes")]);
  }
}
