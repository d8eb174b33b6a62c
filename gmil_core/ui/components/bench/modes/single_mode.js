// One item at a time, answered by key.
import { element, setText } from "../../dom.js";
import { earlierAnswer, NO, UNSURE, YES } from "../acts.js";
import { fillBox, row, spacer, textBox } from "../controls.js";
import { answerTo, placeOf, QueueMode } from "./queue_mode.js";

const SOUNDS_AHEAD = 3;
const SOUND_DELAY_MS = 80;

export class SingleMode extends QueueMode {
  pageSize = 1;
  #item = null;
  #caption = element("span", "about");
  #earlier = element("span", "earlier");
  #note = textBox("Note", "Note", (note) => this.#noteOn(note));
  #answers;
  #back;
  #soundTimer;

  constructor(bench, scene) {
    super(bench, scene);
    const { keys } = this;
    this.view = new bench.View(bench, this);
    const answer = (label, key, value, look) => keys.button(label, key, (e) => this.#answer(value, e), { look });
    const chooser = this.others.chooser((species, event) => this.#answer(NO, event, species));
    // The first nine classes take over the number keys.
    const classes = scene.classes?.map(({ id, name }, at) =>
      keys.button(name, `${at + 1}`, (event) => this.#answer(YES, event, null, id), { showsKey: at < 9 }),
    );
    this.#answers = [
      ...(classes ?? [answer("Yes", "y", YES, "yes")]),
      answer(classes ? "Other" : "No", "n", NO, "no"),
      answer("Unsure", "u", UNSURE),
      chooser,
    ];
    this.#back = keys.button("Back", "ArrowLeft", () => this.#move(Math.min(this.position, this.items.length) - 1));
    const skip = keys.button("Skip", "ArrowRight", () => this.#item && this.#move(this.onward(this.position + 1)));
    const example = () => [this.#item?.file, this.view.example ?? this.#item?.example];
    const find = scene.canFind ? [this.findButton(example)] : [];
    this.root.append(
      row("", this.purpose, this.heading, this.#earlier, this.others.words, spacer(), this.contextChoice()),
      this.view.root,
      row("", ...this.#answers, this.#back, skip, this.undoButtons, this.#note, spacer(), ...find),
      row("said", this.#caption, spacer(), this.tally),
      this.judgement,
    );
  }

  show({ atOnce = true } = {}) {
    if (!this.isOpen) return;
    const { View, attention } = this.bench;
    if (!atOnce) this.position = this.onward(this.position);
    const wanted = this.items[this.position];
    const item = wanted && View.loaded(this.bench, wanted) ? wanted : null;
    if (wanted && !item) {
      const needed = () => this.items[this.position] === wanted && this.#item !== wanted;
      View.load(this.bench, wanted, { needed }).then(() => needed() && this.show({ atOnce: false }));
    }
    this.#item = item;
    this.view.open(item?.file ?? null, item);
    if (item) attention.shown({ atOnce });
    else attention.hidden();
    this.others.follow(this.view, { anew: true, forgetting: true });
    this.#describe();
    this.supply();
    this.#prepareSounds();
    // Not at once: one who is racing through would hear only clicks.
    clearTimeout(this.#soundTimer);
    if (item) this.#soundTimer = setTimeout(() => this.#play(), SOUND_DELAY_MS);
  }

  answersChanged(items) {
    if (!items.includes(this.#item)) return;
    this.#describe();
    this.bench.attention.shown({ atOnce: false });
  }

  viewed() {
    this.others.follow(this.view);
  }

  redraw() {
    this.view.showOthers(this.others.in(this.view.file));
    this.others.describe(this.view.file, this.#item?.segments ?? []);
  }

  close() {
    super.close();
    clearTimeout(this.#soundTimer);
    this.view.close();
  }

  #play() {
    if (navigator.userActivation?.hasBeenActive && this.root.isConnected) this.view.play();
  }

  #prepareSounds() {
    const coming = () => this.items.slice(this.position, this.position + 1 + SOUNDS_AHEAD);
    for (const item of coming()) this.view.prepareSound(item, () => coming().includes(item));
  }

  #describe() {
    const item = this.#item;
    const place = `${(this.position + 1).toLocaleString("en")}${this.ofTotal}`;
    setText(this.heading, item ? `${place}. ${item.question ?? this.scene.question}` : this.waitingWords);
    const where = item && this.view.placeInWords([item.box]);
    setText(this.#caption, item ? [item.file.name, where, ...item.about].filter(Boolean).join(" · ") : "");
    const chosen = this.scene.classes?.find(({ id }) => id === item?.segments[0].chosen);
    const earlier = item ? earlierAnswer(item.segments) : "";
    setText(this.#earlier, chosen ? earlier.replace(/yes$/, () => chosen.name) : earlier);
    this.others.describe(item?.file, item?.segments ?? []);
    fillBox(this.#note, item?.segments.find((each) => each.note)?.note ?? "");
    this.root.dataset.item = item ? placeOf(item) : "";
    this.root.dataset.subject = item?.subject ?? "";
    for (const control of this.#answers) control.disabled = this.isFinished;
    this.#note.disabled = !item;
    this.#back.disabled = this.position === 0;
  }

  #move(position) {
    this.position = position;
    this.show();
  }

  #answer(answer, event, givenTo = null, chosen = null) {
    if (!this.saw(event)) return;
    this.give([[this.#item, answer, this.#note.value.trim(), givenTo, chosen]]);
    this.#move(this.onward(this.position + 1));
  }

  #noteOn(note) {
    if (!this.#item) return;
    this.give([[this.#item, answerTo(this.#item), note, null, this.#item.segments[0].chosen]]);
    this.#describe();
    this.supply();
  }
}
