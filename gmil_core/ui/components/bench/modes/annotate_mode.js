// A file with the model's marks, any of whose segments can be checked.
import { element, setText } from "../../dom.js";
import { earlierAnswer, NO, UNANSWERED, UNSURE, verdictOn, YES } from "../acts.js";
import { counted, fillBox, row, spacer, textBox } from "../controls.js";
import { OtherSpecies } from "../other_species.js";
import { FileMode } from "./file_mode.js";

function scoreRange(segments, name) {
  const scores = segments.map((each) => each[name]);
  return [...new Set([Math.min(...scores), Math.max(...scores)].map((score) => score.toFixed(2)))].join(" to ");
}

export class AnnotateMode extends FileMode {
  others = new OtherSpecies(this);
  #about = element("span", "about", { role: "status" });
  #earlier = element("span", "earlier");
  #note = textBox("Note", "Note", (note) => this.#noteOn(note));
  #answers;
  #noted = null;

  constructor(bench, scene) {
    super(bench, scene);
    const answer = (label, key, value, look) => this.keys.button(label, key, (e) => this.#answer(value, e), { look });
    const mark = (label, key, by, title) => this.keys.button(label, key, () => this.#stepMark(by), { title });
    this.#answers = [
      answer("Yes", "y", YES, "yes"),
      answer("No", "n", NO, "no"),
      answer("Unsure", "u", UNSURE),
      answer("Clear", "Delete", UNANSWERED),
      this.others.chooser((species, event) => this.#answer(NO, event, species)),
    ];
    this.#note.addEventListener("focus", () => {
      this.#noted = { file: this.detail.file, segments: this.view.selection };
    });
    this.keys.bind("Escape", () => this.view.select([]));
    const find = scene.canFind ? [this.findButton(() => [this.view.file, this.view.example])] : [];
    const marks = [mark("Mark", "ArrowLeft", -1, "Previous mark"), mark("Mark", "ArrowRight", 1, "Next mark")];
    this.root.append(
      this.fileRow(spacer(), ...marks),
      this.warning,
      this.view.root,
      row("", ...this.#answers, this.undoButtons(), this.#note, this.others.words, spacer(), ...find),
      row("said", this.#about, this.#earlier),
    );
  }

  tell() {
    const [segment] = this.view.selected;
    this.bench.line.tell({ file: this.name, segment });
  }

  withPending(detail) {
    const given = new Map();
    for (const verdict of this.acts.pending.flatMap((act) => act.verdicts ?? [])) {
      if (verdict.file !== detail.file.name) continue;
      for (const { number } of verdict.segments) given.set(number, { answer: verdict.answer, note: verdict.note });
    }
    const latest = (each) => (given.has(each.number) ? { ...each, ...given.get(each.number), who: "" } : each);
    return { ...detail, segments: detail.segments.map(latest) };
  }

  refresh(segment) {
    this.others.follow(this.view, { anew: true });
    return super.refresh(segment);
  }

  viewed() {
    super.viewed();
    this.others.follow(this.view);
  }

  redraw() {
    this.view.others = this.others.in(this.view.file);
    super.redraw();
    if (this.detail?.isLearning) setText(this.summary, "Learning from your checks…");
    this.#describe();
  }

  selected() {
    this.#describe();
    this.tell();
  }

  #describe() {
    const chosen = this.view.selection;
    for (const control of [...this.#answers, this.#note]) control.disabled = chosen.length === 0;
    this.showHistory();
    fillBox(this.#note, chosen.find((each) => each.note)?.note ?? "");
    setText(this.#earlier, earlierAnswer(chosen));
    this.others.describe(this.view.file, chosen);
    if (chosen.length === 0) {
      return setText(this.#about, "Outlines are the model's marks. Round badges are checks: ✓ yes, ✕ no, ? unsure.");
    }
    const marked = chosen.filter((each) => each.marked).length;
    const which = chosen.length === 1 ? `Segment ${chosen[0].number}` : counted(chosen.length, "segment");
    const state = marked === 0 ? "not marked" : marked === chosen.length ? "marked" : `${marked} marked`;
    const place = this.view.placeInWords(chosen.map((each) => each.box));
    const alone = `Alone (probability): ${scoreRange(chosen, "probability")}`;
    const together = `With the file's label and checks (score): ${scoreRange(chosen, "posterior")}`;
    setText(this.#about, `${which}${place && `: ${place}`}, ${state}. ${alone}. ${together}.`);
  }

  #stepMark(by) {
    const marks = by > 0 ? (this.detail?.marks ?? []) : (this.detail?.marks.toReversed() ?? []);
    const { selected, cursor } = this.view;
    const from = by > 0 ? Math.max(...selected) : Math.min(...selected);
    const isBeyond = ({ numbers, box }) =>
      selected.size ? numbers.every((number) => by * (number - from) > 0) : !cursor || by * (box[0] - cursor) >= 0;
    const mark = marks.find(isBeyond);
    this.bench.say(mark ? "" : `There is no ${by > 0 ? "later" : "earlier"} mark in this file.`);
    if (!mark) return;
    this.view.goTo(mark);
    this.bench.attention.shown({ atOnce: true });
    this.view.play();
  }

  #answer(answer, event, givenTo = null) {
    const chosen = this.view.selection;
    if (!this.view.showsSelection) {
      this.view.goTo({ numbers: [...this.view.selected], box: this.view.range });
      return this.bench.say("The selection was out of view. Here it is: answer again.");
    }
    const isTheirs = !givenTo || this.others.isConfirmed(givenTo, this.detail.file, chosen);
    if (isTheirs && chosen.every((each) => each.answer === answer)) return;
    if (this.saw(event)) this.#give(this.detail.file, chosen, answer, null, givenTo);
  }

  #noteOn(note) {
    const { file, segments } = this.#noted;
    for (const answer of new Set(segments.map((each) => each.answer))) {
      const alike = segments.filter((each) => each.answer === answer);
      this.#give(file, alike, answer, note);
    }
  }

  /** With no `note`, each segment keeps its own. */
  #give(file, segments, answer, note, givenTo = null) {
    const noteOf = (segment) => note ?? segment.note ?? "";
    const verdicts = [...new Set(segments.map(noteOf))].map((text) => {
      const alike = segments.filter((each) => noteOf(each) === text);
      return this.others.giving(givenTo, verdictOn(file, alike, answer, text));
    });
    this.acts.give({ act: "verdicts", verdicts }, { file: file.name, segment: segments[0].number });
    this.changed();
  }
}
