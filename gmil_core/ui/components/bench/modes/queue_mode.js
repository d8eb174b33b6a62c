// A queue of segments or events, whose pictures are fetched well ahead of need.
import { element, setText } from "../../dom.js";
import { NO, UNANSWERED, verdictOn, YES } from "../acts.js";
import { choice } from "../controls.js";
import { OtherSpecies } from "../other_species.js";
import { ASK_AGAIN_MS, Mode } from "./mode.js";

const ITEMS_TO_A_PARCEL = 150;
const CONTEXTS = [0, 0.25, 0.5, 1, 2, 3, 5];
const CHECKED_AHEAD = 12;
const CHECKS_TO_A_ROUND = 12;

export const placeOf = (item) => `${item.file.name}/${item.segments[0].number}`;
const keyOf = (item) => `${placeOf(item)}/${item.subject}`;
export const answerTo = ({ segments }) =>
  segments.every((each) => each.answer === segments[0].answer) ? segments[0].answer : UNANSWERED;

export class QueueMode extends Mode {
  others = new OtherSpecies(this);
  items = [];
  position = 0;
  /** How many the server has yet to hand over, or null if it has not said. */
  remaining = null;
  heading = element("span", "question");
  purpose = element("span", "faint");
  tally = element("span", "faint tally");
  judgement = element("div", "faint judgement", { role: "status" });
  #fetched = 0;
  #isFetching = false;
  #loading = new WeakSet();
  #given = new Map();
  #checks = 0;
  #hasEnded = false;

  constructor(bench, scene) {
    super(bench, scene);
    this.undoButtons = this.historyButtons(
      () => this.#undo(),
      () => this.#redo(),
    );
    setText(this.purpose, scene.purpose ? `${scene.purpose}:` : "");
    this.judgement.hidden = !scene.adapts;
    queueMicrotask(() => this.show());
  }

  /** A queue that adapts has no set length. */
  get ofTotal() {
    return this.scene.adapts ? "" : ` of ${(this.items.length + this.remaining).toLocaleString("en")}`;
  }

  get waitingWords() {
    if (this.isFinished) return "This queue is finished.";
    return this.scene.adapts && this.position >= this.items.length ? "Learning from your checks…" : "Loading…";
  }

  get isFinished() {
    return this.position >= this.items.length && this.remaining === 0;
  }

  /** The first item from here that is still worth asking: one yes settles the rest of its group. */
  onward(position) {
    const settled = new Set(this.items.filter((item) => answerTo(item) === YES).map((item) => item.group));
    const isSettled = (item) => item?.group != null && settled.has(item.group) && answerTo(item) === UNANSWERED;
    let next = position;
    while (isSettled(this.items[next])) next += 1;
    return next;
  }

  contextChoice() {
    const { View, preferences } = this.bench;
    if (!View.contextUnit) return "";
    return choice("Context", CONTEXTS, View.contextUnit, preferences.context, (context) => {
      this.bench.prefer({ context });
      this.#loading = new WeakSet();
      this.show();
    });
  }

  /** Call whenever the position has changed. */
  supply() {
    const { View } = this.bench;
    const ahead = this.scene.adapts ? 0 : View.itemsAhead;
    if (this.position + ahead >= this.items.length && this.remaining !== 0) this.#fetch();
    const coming = this.items.slice(this.position, this.position + View.itemsAhead);
    for (const item of coming.filter((each) => !this.#loading.has(each))) {
      this.#loading.add(item);
      const needed = () => this.items.indexOf(item) >= this.position;
      View.load(this.bench, item, { later: true, needed }).then(() => this.isOpen && this.#countLoaded());
    }
    this.showHistory();
    const given = [...this.#given.values()];
    const counts = ["no", "yes", "unsure"].map((word, answer) => `${given.filter((e) => e === answer).length} ${word}`);
    this.tally.textContent = given.length ? `Just now: ${[counts[1], counts[0], counts[2]].join(", ")}` : "";
    this.#finish();
  }

  update(scene) {
    super.update(scene);
    this.#finish();
  }

  /** Only when all is saved, as the page goes on without this workbench. */
  #finish() {
    if (!this.isFinished || !this.scene.endsPage || this.acts.pending.length > 0 || this.#hasEnded) return;
    this.#hasEnded = true;
    this.bench.line.command({ name: "finished" });
  }

  /** `answers` pairs each item with its answer, its note, any other species that it is given to, and any class. */
  give(answers) {
    const classes = this.scene.classes?.map((each) => each.id);
    const verdicts = answers.map(([item, answer, note, givenTo, chosen]) =>
      this.others.giving(givenTo, { ...verdictOn(item.file, item.segments, answer, note), classes, chosen }),
    );
    const items = answers.map(([item]) => item);
    this.acts.give({ act: "verdicts", verdicts }, structuredClone(items));
    for (const [item, answer, note, , chosen] of answers) {
      item.segments = item.segments.map((each) => ({ ...each, answer, note, chosen, who: "" }));
      this.#given.set(keyOf(item), answer);
    }
    this.refresh();
  }

  /** Asks how the nearby items stand, as another tab may have answered them. */
  async refresh() {
    this.#checks += 1;
    const check = this.#checks;
    const isLatest = () => check === this.#checks;
    const items = this.items.slice(Math.max(0, this.position - CHECKED_AHEAD), this.position + 2 * CHECKED_AHEAD);
    const of = items.map(({ file, segments }) => [file.name, segments.map((each) => each.number)]);
    const species = items.map(({ segments }) => segments[0].species);
    const parcel = await this.bench.line.ask({ what: "answers", of, species }, { needed: isLatest });
    if (!parcel?.segments || !isLatest() || this.acts.pending.length > 0) return;
    const changed = items.filter((item, at) => {
      const differs = parcel.segments[at]?.some((each, part) => each.answer !== item.segments[part].answer);
      item.segments = parcel.segments[at] ?? item.segments;
      return differs;
    });
    if (changed.length > 0) this.answersChanged(changed);
  }

  refused(batch, reason) {
    this.#returnTo(this.acts.forget(batch) ?? []);
    this.bench.attention.shown({ atOnce: false });
    this.bench.say(reason);
  }

  #undo() {
    this.#returnTo(this.acts.undo());
    this.bench.say("Undone.");
  }

  #redo() {
    const { act, about } = this.acts.redo();
    const answers = new Map(about.map((item, at) => [keyOf(item), act.verdicts[at]]));
    for (const [at, item] of this.items.entries()) {
      if (!answers.has(keyOf(item))) continue;
      const { answer, note, chosen } = answers.get(keyOf(item));
      item.segments = item.segments.map((each) => ({ ...each, answer, note, chosen, who: "" }));
      this.#given.set(keyOf(item), answer);
      this.position = this.onward(at + 1);
    }
    this.show();
    this.bench.say("Redone.");
  }

  /** These items as they were. After a reload the queue no longer has them, so they are put back. */
  #returnTo(earlier) {
    if (earlier.length === 0) return;
    const keys = new Set(earlier.map(keyOf));
    const first = this.items.findIndex((item) => keys.has(keyOf(item)));
    this.position = first < 0 ? Math.min(this.position, this.items.length) : first;
    this.items = this.items.filter((item) => !keys.has(keyOf(item)));
    this.items.splice(this.position, 0, ...structuredClone(earlier));
    for (const key of keys) this.#given.delete(key);
    this.show();
    this.refresh();
  }

  async #fetch() {
    if (this.#isFetching) return;
    this.#isFetching = true;
    const count = this.scene.adapts ? CHECKS_TO_A_ROUND : ITEMS_TO_A_PARCEL;
    const open = this.scene.adapts ? this.items.filter((item) => ![YES, NO].includes(answerTo(item))) : [];
    const skipping = open.map(({ file, segments }) => [file.name, segments[0].number]);
    const parcel = await this.bench.line.ask({ what: "items", start: this.#fetched, count, skipping });
    if (parcel.problem) return this.bench.say(parcel.problem);
    if (parcel.isLearning) await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    this.#isFetching = false;
    if (parcel.isLearning) return this.isOpen && this.supply();
    setText(this.judgement, parcel.judgement ?? "");
    this.judgement.title = this.judgement.textContent;
    const wasWaiting = this.position + this.pageSize > this.items.length;
    // One that adapts offers nothing that has an answer, so a place comes again only if its answer was taken back.
    const held = new Set(this.items.slice(this.scene.adapts ? this.position : 0).map(keyOf));
    this.items.push(...parcel.items.filter((item) => !held.has(keyOf(item))));
    this.#fetched += parcel.items.length;
    this.remaining = parcel.remaining;
    if (wasWaiting) this.show({ atOnce: false });
    else this.supply();
  }

  #countLoaded() {
    const { View } = this.bench;
    const coming = this.items.slice(this.position, this.position + View.itemsAhead);
    const missing = coming.findIndex((item) => !View.loaded(this.bench, item));
    this.root.dataset.loaded = missing < 0 ? coming.length : missing;
  }
}
