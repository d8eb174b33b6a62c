// The project's other species: what is known of them in the files in view, and giving a segment to one of them.
import { element, setText } from "../dom.js";
import { ANSWER_WORDS, UNANSWERED, YES } from "./acts.js";
import { View } from "./views/view.js";

const NUMBER_KEYS = 9;
const LISTED_AT_ONCE = 14;

/** Where a species is held to be. */
export const claimsOf = ({ marks = [], verdicts = [] }) => [
  ...marks,
  ...verdicts.filter((each) => each.answer === YES),
];

export class OtherSpecies {
  /** What `describe` says of the selection. */
  words = element("span", "also");
  #mode;
  #known = new Map();
  #asked = new Map();

  constructor(mode) {
    this.#mode = mode;
  }

  /** The species alone, numbered as their keys are. */
  get unknown() {
    return this.#mode.scene.others.map((each, at) => ({ ...each, number: at + 1 }));
  }

  /** With the gifts that are still on their way. */
  in(file) {
    const known = this.#known.get(file?.name) ?? {};
    const pending = this.#mode.acts.pending.flatMap((act) => act.verdicts ?? []).filter((e) => e.file === file?.name);
    return this.unknown.map((species) => {
      const given = pending.filter((each) => each.givenTo === species.id).flatMap((each) => each.segments);
      const rest = (places = []) => places.filter((place) => !given.some((each) => View.meet(place, each)));
      const { marks, verdicts } = known[species.id] ?? {};
      const yeses = given.map((each) => ({ ...each, answer: YES }));
      return { ...species, marks: rest(marks), verdicts: [...rest(verdicts), ...yeses] };
    });
  }

  /** Keeps up with what a view shows. `anew` asks again, as after an act. */
  follow(view, { anew = false, forgetting = false } = {}) {
    const { file, span } = view;
    const asked = this.#asked.get(file?.name);
    if (forgetting || !asked) this.#forget();
    const isCovered = asked && (!asked.span || (asked.span[0] <= span[0] && asked.span[1] >= span[1]));
    if (file && (anew || !isCovered)) this.#ask(file, view.wantedSpan);
  }

  followItems(items) {
    this.#forget();
    for (const { file } of new Map(items.map((item) => [item.file.name, item])).values()) {
      const spans = items.filter((item) => item.file.name === file.name).map(this.#mode.bench.View.spanOf);
      this.#ask(file, spans[0] && [Math.min(...spans.flat()), Math.max(...spans.flat())]);
    }
  }

  describe(file, segments, node = this.words) {
    const { meet } = this.#mode.bench.View;
    const isHere = (place) => segments.some((segment) => meet(place, segment));
    const found = this.in(file).flatMap(({ name, marks, verdicts }) => {
      const said = new Set(verdicts.filter(isHere).map((each) => ANSWER_WORDS[each.answer]));
      const states = [...said, ...(marks.some(isHere) ? ["marked"] : [])];
      return states.length > 0 ? [`${name}: ${states.join(", ")}`] : [];
    });
    setText(node, found.join(" · "));
    node.title = node.textContent;
  }

  isConfirmed(species, file, segments) {
    return segments.every((segment) => this.#answerOf(species, file, segment) === YES);
  }

  /** The verdict, with a yes for `species` too, if there is one. It says which of its answers were shown. */
  giving(species, verdict) {
    if (!species) return verdict;
    const theirs = (segment) => this.#answerOf(species, { name: verdict.file }, segment);
    this.#mode.bench.say(`Given to ${species.name}.`);
    const segments = verdict.segments.map((each) => ({ ...each, theirsWas: theirs(each) }));
    return { ...verdict, segments, givenTo: species.id };
  }

  /** A button with a list, and a number key for each of the first nine. It can be `disabled`, as any control. */
  chooser(choose) {
    const { keys, bench } = this.#mode;
    const list = element("select", "", { role: "listbox", "aria-label": "Give it to" });
    const open = () => {
      const option = ({ id, number, name }) => new Option(`${number}  ${name}`, id, false, number === 1);
      list.replaceChildren(...this.unknown.map(option));
      list.size = Math.min(Math.max(2, list.length), LISTED_AT_ONCE);
      list.hidden = list.length === 0;
      list.focus();
    };
    const title = "Give it to another species: a no for this one, and a yes for that";
    const button = keys.button("Another species", "g", open, { title });
    const chosen = (species, event) => {
      bench.root.focus({ preventScroll: true });
      if (species && !button.disabled) choose(species, event);
    };
    const highlighted = () => this.unknown.find((each) => `${each.id}` === list.value);
    for (let number = 1; number <= NUMBER_KEYS; number += 1) {
      keys.bind(`${number}`, (event) => chosen(this.unknown[number - 1], event));
    }
    list.addEventListener("click", (event) => event.target.value && chosen(highlighted(), event));
    list.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.repeat) return;
      if (event.key === "Enter") chosen(highlighted(), event);
      else if (event.key === "Escape") chosen(null, event);
      else if (/^[1-9]$/.test(event.key)) chosen(this.unknown[event.key - 1], event);
    });
    list.addEventListener("blur", () => {
      list.hidden = true;
    });
    list.hidden = true;
    const root = element("span", "giving", {}, button, list);
    const setDisabled = (disabled) => {
      button.disabled = disabled;
      root.hidden = this.unknown.length === 0;
    };
    setDisabled(false);
    return Object.defineProperty(root, "disabled", { set: setDisabled });
  }

  #answerOf(species, file, segment) {
    const verdicts = this.in(file).find((each) => each.id === species.id)?.verdicts ?? [];
    return verdicts.find((each) => View.meet(each, segment))?.answer ?? UNANSWERED;
  }

  #forget() {
    this.#known.clear();
    this.#asked.clear();
  }

  async #ask(file, span) {
    if (this.unknown.length === 0) return;
    const asking = { span };
    this.#asked.set(file.name, asking);
    const needed = () => this.#asked.get(file.name) === asking && this.#mode.isOpen;
    const parcel = await this.#mode.bench.line.ask({ what: "others", file: file.name, span }, { needed });
    if (!parcel?.species || !needed()) return;
    this.#known.set(file.name, parcel.species);
    this.#mode.redraw();
  }
}
