// A page of items at once: tick those that are the thing, and save.
import { element, setText } from "../../dom.js";
import { ANSWER_WORDS, earlierAnswer, NO, UNANSWERED, UNSURE, YES } from "../acts.js";
import { row, spacer, textBox } from "../controls.js";
import { contrastSlider } from "../views/sound_tools.js";
import { answerTo, placeOf, QueueMode } from "./queue_mode.js";

const SIGNS = { [YES]: "✓ yes", [NO]: "✕ no", [UNSURE]: "? unsure" };

function smallButton(label, title, run) {
  const made = element("button", "", { type: "button", title, "aria-label": title }, label);
  made.addEventListener("click", run);
  return made;
}

class Cell {
  answer = UNANSWERED;
  note = "";
  givenTo = null;
  also = element("span", "also");
  #sign = element("span", "sign");
  #earlier = element("span", "earlier");
  #tick;

  constructor(bench, item, named, onTouch) {
    this.item = item;
    this.view = new bench.View(bench, null);
    this.canBeShown = !bench.View.loaded(bench, item).problem;
    const where = [item.file.name, this.view.placeInWords([item.box]), ...item.about].filter(Boolean).join(" · ");
    this.#tick = element("div", "tick", { role: "checkbox", tabindex: 0, "aria-label": where, title: where });
    this.#tick.dataset.subject = item.subject ?? "";
    this.#tick.append(this.view.root, this.#sign, this.#earlier, this.also);
    this.#tick.addEventListener("click", (event) => event.detail !== 2 && this.toggle(YES));
    this.#tick.addEventListener("keydown", (event) => event.key === " " && this.toggle(YES));
    const name = element("span", named ? "name subject" : "name", { title: where });
    name.append(element("bdi", "", {}, named ? item.subject : item.file.name));
    const play = bench.View.hasSound ? [smallButton("▶", "Play", () => this.view.toggle())] : [];
    const unsure = smallButton("?", "Unsure", () => this.toggle(UNSURE));
    this.root = element("div", "cell", { "data-item": placeOf(item) }, this.#tick, row("", ...play, name, unsure));
    this.root.addEventListener("pointerdown", () => onTouch(this));
    this.showEarlier();
  }

  toggle(answer) {
    if (this.canBeShown) this.set(this.answer === answer ? UNANSWERED : answer);
  }

  set(answer, givenTo = null) {
    this.answer = answer;
    this.givenTo = givenTo;
    this.root.dataset.answer = ANSWER_WORDS[answer] ?? "";
    this.#tick.setAttribute("aria-checked", answer === YES);
    setText(this.#sign, givenTo ? `→ ${givenTo.name}` : (SIGNS[answer] ?? ""));
  }

  get isChanged() {
    const note = this.item.segments.find((each) => each.note)?.note ?? "";
    return this.answer !== answerTo(this.item) || this.givenTo !== null || this.note !== note;
  }

  showEarlier() {
    this.set(answerTo(this.item));
    this.note = this.item.segments.find((each) => each.note)?.note ?? "";
    setText(this.#earlier, earlierAnswer(this.item.segments));
  }
}

export class GalleryMode extends QueueMode {
  pageSize = 12;
  #cells = [];
  #current = null;
  #next = 0;
  #showing = 0;
  #grid = element("div", "gallery");
  #note = textBox("Note", "Note on the one last clicked", (note) => this.#noteOn(note));
  #noted = null;
  #saves;
  #chooser;
  #example = null;
  #drafts = new Map();

  constructor(bench, scene) {
    super(bench, scene);
    const { keys } = this;
    const { hasSound } = bench.View;
    this.#saves = this.saveControls();
    const step = (by) => () => this.#visit(this.#cells[this.#current ? this.#cells.indexOf(this.#current) + by : 0]);
    for (const [key, by] of Object.entries({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -4, ArrowDown: 4 })) {
      keys.bind(key, step(by));
    }
    for (const [key, answer] of Object.entries({ y: YES, n: NO, u: UNSURE })) {
      keys.bind(key, () => {
        if (this.#current?.canBeShown) this.#current.set(answer);
        step(1)();
      });
    }
    this.#chooser = this.others.chooser((species) => {
      if (this.#current?.canBeShown) this.#current.set(NO, species);
    });
    keys.bind(" ", () => (this.#current ? this.#current.view.toggle?.() : step(0)()));
    this.#note.addEventListener("focus", () => {
      this.#noted = this.#current;
    });
    this.hint = `Click those that are right. Or move with the arrows, ${hasSound ? "listen, " : ""}and press Y, N or U.`;
    const contrast = hasSound ? contrastSlider(bench, () => this.redraw()) : "";
    this.root.append(
      row("", this.purpose, this.heading, spacer(), contrast, this.contextChoice()),
      element("div", "beside", {}, scene.hasExample ? this.#exampleCard() : "", this.#grid),
      row("", ...this.#saves, this.#chooser, this.undoButtons, this.#note, spacer(), this.tally),
      this.judgement,
    );
  }

  saveControls() {
    const save = (label, key, choose, look) => this.keys.button(label, key, (e) => this.#save(choose, e), { look });
    const ticked = (cell) => (cell.answer === UNANSWERED ? NO : cell.answer);
    return [
      save("Save: ticked are yes, the rest no", "Enter", ticked, "primary"),
      save("Accept all", "a", () => YES),
      save("Reject all", "x", () => NO),
    ];
  }

  get cells() {
    return this.#cells.filter((cell) => cell.canBeShown);
  }

  /** Goes on, or back, and keeps no tick. */
  turnTo(position = this.#next) {
    for (const cell of this.#cells) cell.showEarlier();
    this.position = position;
    this.show();
  }

  get unsaved() {
    return this.#cells.filter((cell) => cell.isChanged).length + this.#drafts.size;
  }

  async show({ atOnce = true } = {}) {
    if (!this.isOpen) return;
    const { View, attention } = this.bench;
    const page = [];
    this.position = this.onward(this.position);
    this.#next = this.position;
    while (page.length < this.pageSize && this.#next < this.items.length) {
      const item = this.items[this.#next];
      // A group's second clip waits for the answer to its first.
      if (page.some((each) => each.page !== item.page || (item.group != null && each.group === item.group))) break;
      page.push(item);
      this.#next = this.onward(this.#next + 1);
    }
    this.#showing += 1;
    const showing = this.#showing;
    const needed = () => showing === this.#showing && this.isOpen;
    attention.hidden();
    this.#fill([]);
    setText(this.heading, this.waitingWords);
    for (const button of this.#saves) button.disabled = this.isFinished;
    this.supply();
    if (page.length === 0) return;
    const isLoaded = () => page.every((item) => View.loaded(this.bench, item));
    const waits = !isLoaded();
    while (!isLoaded() && needed()) await Promise.all(page.map((item) => View.load(this.bench, item, { needed })));
    if (!needed()) return;
    this.#fill(page);
    this.others.followItems(page);
    const [first, last] = [this.position + 1, this.#next].map((each) => each.toLocaleString("en"));
    setText(this.heading, page[0].page || `${first} to ${last}${this.ofTotal}. ${this.scene.question}`);
    attention.shown({ atOnce: atOnce && !waits });
  }

  answersChanged(items) {
    const cells = this.#cells.filter((cell) => items.includes(cell.item));
    for (const cell of cells) cell.showEarlier();
    if (cells.length > 0) this.bench.attention.shown({ atOnce: false });
  }

  redraw() {
    this.#example?.draw();
    for (const cell of this.#cells) {
      cell.view.draw();
      this.others.describe(cell.item.file, cell.item.segments, cell.also);
    }
  }

  close() {
    super.close();
    this.#example?.close();
    this.#fill([]);
  }

  #exampleCard() {
    const { View, line } = this.bench;
    const view = new View(this.bench, null);
    this.#example = view;
    line.ask({ what: "example" }).then(async (item) => {
      if (!item.file) return setText(view.message, item.problem ?? "");
      await View.load(this.bench, item, {});
      if (this.isOpen) view.open(item.file, item);
    });
    const play = View.hasSound ? smallButton("▶", "Play the example", () => view.toggle()) : "";
    return element("div", "example", {}, view.root, row("", play, element("span", "faint", {}, "The example")));
  }

  #fill(page) {
    // Ticks outlast a redrawing of the page, as when the context is changed.
    for (const cell of this.#cells) {
      if (cell.isChanged) this.#drafts.set(cell.item, cell);
      cell.view.close();
    }
    this.#cells = page.map((item) => new Cell(this.bench, item, this.scene.hasSubjects, (cell) => this.#point(cell)));
    for (const cell of this.#cells.filter((each) => this.#drafts.has(each.item))) {
      const draft = this.#drafts.get(cell.item);
      cell.set(draft.answer, draft.givenTo);
      cell.note = draft.note;
      this.#drafts.delete(cell.item);
    }
    this.#grid.replaceChildren(...this.#cells.map((cell) => cell.root));
    for (const { view, item } of this.#cells) view.open(item.file, item);
    this.#point(null);
  }

  #point(cell) {
    this.#current = cell;
    for (const each of this.#cells) each.root.classList.toggle("current", each === cell);
    this.#note.disabled = !cell;
    this.#chooser.disabled = !cell;
    this.#note.defaultValue = cell?.note ?? "";
    this.#note.value = this.#note.defaultValue;
  }

  #visit(cell) {
    if (!cell) return;
    this.#point(cell);
    cell.view.play();
  }

  #noteOn(note) {
    if (this.#noted) this.#noted.note = note;
  }

  #save(choose, event) {
    if (!this.saw(event)) return;
    const { cells } = this;
    if (cells.length > 0)
      this.give(cells.map((cell) => [cell.item, cell.givenTo ? NO : choose(cell), cell.note, cell.givenTo]));
    this.turnTo();
  }
}
