// Labelling files by ear or eye: where the thing is, that it is not there, or how much of it there is.
import { element, setText } from "../../dom.js";
import { counted, fillBox, row, spacer, textBox } from "../controls.js";
import { EverySpecies } from "../every_species.js";
import { FileMode } from "./file_mode.js";

const ACTS_TO_AN_ORDER = 5;

const opposite = (changes) => changes.map((each) => ({ ...each, text: each.was, was: each.text })).reverse();

export class ListenMode extends FileMode {
  #tally = element("span", "about", { role: "status" });
  #advice = element("span", "advice");
  #earlier = element("span", "earlier");
  #amount;
  #remove;
  #every;
  #train = element("button", "primary", { type: "button" }, "Go to Train");
  #typedFor = null;
  #keepsPlaying = false;
  #given = 0;

  constructor(bench, scene) {
    super(bench, scene);
    const { keys, view } = this;
    const { hasSound } = bench.View;
    const whole = hasSound ? "file" : "photo";
    const hear = hasSound ? [keys.button("I hear it now", "h", (event) => this.#hear(event), { look: "yes" })] : [];
    this.#amount = textBox("Count or share", hasSound ? "How much? 3-5" : "Cover? 25-50%", (text) => this.#type(text));
    this.#amount.title = "A count of segments such as 3-5, or a share such as 25-50% (A)";
    this.#amount.addEventListener("focus", () => {
      this.#typedFor = this.shown;
    });
    keys.bind("a", () => this.#amount.focus());
    keys.bind("Escape", () => view.select([]));
    if (hasSound) {
      keys.bind("ArrowLeft", () => view.skip(-0.25), { repeats: true });
      keys.bind("ArrowRight", () => view.skip(0.25), { repeats: true });
    }
    this.#remove = keys.button("Remove", "Delete", () => this.#takeBack(), { title: "Remove the selected label" });
    this.#train.addEventListener("click", () => bench.line.command({ name: "train" }));
    this.#every = new EverySpecies(
      this,
      (changes) => this.#give(this.shown, changes),
      () => this.#next(),
    );
    this.root.append(
      this.fileRow(this.#earlier),
      this.warning,
      view.root,
      row(
        "",
        ...hear,
        keys.button(`Not in this ${whole}`, "n", (event) => this.#label("no", event), { look: "no" }),
        keys.button("Present", "y", (event) => this.#label("yes", event)),
        this.#amount,
        this.#remove,
        this.undoButtons(),
        spacer(),
        this.findButton(() => [view.file, view.example ?? this.shown?.within.at(-1)?.place]),
      ),
      this.#every.root,
      row("said", this.#tally, this.#advice, spacer(), this.#train),
    );
    this.#train.hidden = true;
  }

  open(position, segment) {
    // Whoever is listening wants to hear the next file too.
    this.#keepsPlaying = this.bench.player.isPlaying(this.view) || this.view.cursor > 0;
    super.open(position, segment);
  }

  drawn() {
    super.drawn();
    if (this.#keepsPlaying) this.view.play();
  }

  withPending(detail) {
    let { label, within, everySpecies = [] } = detail;
    for (const act of this.acts.pending.filter((each) => each.act === "labels" && each.file === detail.file.name)) {
      for (const { place, text, band, species = this.scene.target } of act.changes) {
        const isListed = species !== this.scene.target || everySpecies.some((each) => each.name === species);
        if (place.length === 0 && isListed) everySpecies = EverySpecies.changed(everySpecies, { species, text });
        if (species !== this.scene.target) continue;
        const placed = text ? [{ place, band, present: true }] : [];
        if (place.length === 0) label = text;
        else within = [...within.filter((each) => `${each.place}` !== `${place}`), ...placed];
      }
    }
    return { ...detail, label, within, everySpecies, absent: label === detail.label ? detail.absent : label === "no" };
  }

  redraw() {
    super.redraw();
    const { shown } = this;
    const places = shown?.within.length ? `${counted(shown.within.length, "place")} labelled` : "";
    setText(this.#earlier, [shown?.label && `Labelled ${shown.label}`, places].filter(Boolean).join("; "));
    fillBox(this.#amount, /\d/.test(shown?.label ?? "") ? shown.label : "");
    this.#amount.disabled = !shown;
    this.showHistory();
    this.selected();
    this.#every.redraw();
    const progress = this.detail?.progress;
    if (!progress) return;
    setText(this.#tally, progress.tally);
    setText(this.#advice, progress.advice);
    this.#train.hidden = !progress.enough;
  }

  selected() {
    this.#remove.disabled = !this.#chosenPlace;
  }

  placed(place, event, band = []) {
    if (!this.saw(event)) return;
    const rounded = place.map((value) => Number(value.toFixed(3)));
    if (this.view.range) this.view.range = [...rounded, ...this.view.range.slice(2)];
    if (this.shown.within.some((each) => `${each.place}` === `${rounded}`)) return;
    const noLongerAbsent = this.shown.absent ? [{ place: [], text: "", was: this.shown.label }] : [];
    this.#give(this.shown, [...noLongerAbsent, { place: rounded, band: band.map(Math.round), text: "yes", was: "" }]);
  }

  get #chosenPlace() {
    return this.shown?.within.find(({ place }) => `${place}` === `${this.view.range?.slice(0, 2)}`);
  }

  #hear(event) {
    const { file, example, cursor } = this.view;
    const isPast = example && this.bench.player.isPlaying(this.view) && (cursor < example[0] || cursor > example[1]);
    const heard = file && (example && !isPast ? example : this.view.justHeard);
    if (heard) this.placed(heard, event, heard === example ? this.view.range.slice(2) : []);
    else this.bench.say("Press Space to play, then H just after you hear it.");
  }

  #label(text, event) {
    if (!this.saw(event)) return;
    const { shown } = this;
    if (text === "no" && shown.within.some((each) => each.present)) {
      return this.bench.say("It is labelled as present in this file. Remove those places first, or go on with ↓.");
    }
    const saysSoAlready = shown.label !== "" && shown.absent === (text === "no");
    if (!saysSoAlready) this.#give(shown, [{ place: [], text, was: shown.label }]);
    this.#next();
  }

  #next() {
    if (this.position + 1 < this.names.length) this.open(this.position + 1);
    else this.atEnd(1);
  }

  #type(text) {
    this.#give(this.#typedFor, [{ place: [], text, was: this.#typedFor.label }]);
  }

  #takeBack() {
    const { place, band, present } = this.#chosenPlace;
    this.view.select([]);
    this.#give(this.shown, [{ place, band, text: "", was: present ? "yes" : "no" }]);
  }

  #give({ file }, changes) {
    const act = { act: "labels", file: file.name, content: file.content, bareNumber: this.scene.bareNumber, changes };
    this.acts.give(act, { file: file.name, place: changes.at(-1).place }, { ...act, changes: opposite(changes) });
    this.changed();
    this.#given += 1;
    if (this.#given % ACTS_TO_AN_ORDER === 0)
      this.bench.line.ask({ what: "offered" }).then((e) => this.reorder(e.names));
  }
}
