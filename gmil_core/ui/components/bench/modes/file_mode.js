// Going through a list of files, one whole file at a time.
import { element, setText } from "../../dom.js";
import { row } from "../controls.js";
import { ASK_AGAIN_MS, Mode } from "./mode.js";

const LISTED_EACH_SIDE = 300;
const FILES_AHEAD = 2;

export class FileMode extends Mode {
  names = [];
  position = 0;
  /** What the server last said of the open file. */
  detail = null;
  summary = element("span", "summary");
  warning = element("div", "warning");
  #ahead = new Map();
  #furthest = 0;
  #asked = 0;
  #answered = 0;
  #isFollowing = false;
  #isAtOnce = false;
  #picker = element("select", "files", { "aria-label": "File" });
  #place = element("span", "faint");

  constructor(bench, scene) {
    super(bench, scene);
    this.view = new bench.View(bench, this);
    this.hint = bench.View.hints[scene.mode] ?? "";
    this.#picker.addEventListener("change", () => this.open(Number(this.#picker.value)));
    bench.line.ask({ what: "files" }).then(({ names }) => {
      this.names = names;
      this.open(Math.max(0, names.indexOf(scene.file)), scene.segment);
    });
  }

  get name() {
    return this.names[this.position];
  }

  fileRow(...more) {
    const step = (by) => () => (this.names[this.position + by] ? this.open(this.position + by) : this.atEnd(by));
    const previous = this.keys.button("Previous", "ArrowUp", step(-1), { title: "Previous file" });
    const next = this.keys.button("Next", "ArrowDown", step(1), { title: "Next file" });
    return row("", this.#picker, this.#place, previous, next, this.summary, ...more);
  }

  atEnd(by) {
    this.bench.say(`This is the ${by > 0 ? "last" : "first"} file of the list.`);
  }

  open(position, segment = null) {
    this.position = position;
    this.#furthest = Math.max(this.#furthest, position);
    this.#list();
    setText(this.#place, `${(position + 1).toLocaleString("en")} of ${this.names.length.toLocaleString("en")}`);
    this.bench.attention.hidden();
    this.detail = null;
    this.#isFollowing = false;
    this.view.open(null);
    this.#isAtOnce = true;
    if (this.#ahead.has(this.name) && segment === null) this.#receive(this.#ahead.get(this.name));
    else this.redraw();
    this.#isAtOnce = false;
    this.#ahead.delete(this.name);
    this.refresh(segment);
    this.tell();
    this.#readAhead();
  }

  /** Of the files that have not yet been opened or read ahead. */
  reorder(names) {
    if (!names) return;
    const settled = this.names.slice(0, this.#furthest + 1 + FILES_AHEAD);
    this.names = [...new Set([...settled, ...names])];
    this.#list();
  }

  openNamed(name) {
    if (name === this.name) return;
    if (!this.names.includes(name)) this.names.splice(this.position, 0, name);
    this.open(this.names.indexOf(name));
  }

  tell() {
    this.bench.line.tell({ file: this.name });
  }

  update(scene) {
    const changed = scene.revision !== this.scene.revision;
    super.update(scene);
    if (changed) {
      this.#ahead.clear();
      this.refresh();
    }
    // After the parcels that came with this receipt, or an act would flicker out and in.
    queueMicrotask(() => this.isOpen && this.redraw());
  }

  async refresh(segment = null) {
    const { name } = this;
    if (name === undefined) return;
    this.#asked += 1;
    const asked = this.#asked;
    const span = this.detail && this.view.file ? this.view.wantedSpan : null;
    const detail = await this.bench.line.ask(
      { what: "file", file: name, span, segment },
      { needed: () => asked === this.#asked },
    );
    if (!detail || name !== this.name || asked < this.#answered) return;
    this.#answered = asked;
    this.#isFollowing &&= asked !== this.#asked;
    this.#receive(detail);
    if (detail.isLearning) setTimeout(() => this.isOpen && asked === this.#asked && this.refresh(), ASK_AGAIN_MS);
    const chosen = detail.segments?.find((each) => each.number === segment);
    if (chosen) this.view.goTo({ numbers: [segment], box: chosen.box });
    this.viewed();
  }

  viewed() {
    if (!this.detail || this.view.isCovered || this.#isFollowing) return;
    this.#isFollowing = true;
    this.refresh();
  }

  drawn() {
    this.bench.attention.shown({ atOnce: this.#isAtOnce });
  }

  refused(batch, reason) {
    const about = this.acts.forget(batch);
    if (about) this.openNamed(about.file);
    this.bench.attention.shown({ atOnce: false });
    this.bench.say(reason);
  }

  undoButtons() {
    return this.historyButtons(
      () => this.#bringIntoView("Undone", this.acts.undo()),
      () => this.#bringIntoView("Redone", this.acts.redo().about),
    );
  }

  #bringIntoView(done, { file, segment = null, place = [] }) {
    const isStretch = place.length > 0 && this.bench.View.hasSound;
    this.bench.say(`${done}, in ${file}${isStretch ? `, ${this.view.placeInWords([place])}` : ""}.`);
    const isShown = this.view.selected.has(segment) && this.view.showsSelection;
    if (file !== this.name || (segment !== null && !isShown)) {
      if (!this.names.includes(file)) this.names.splice(this.position, 0, file);
      this.open(this.names.indexOf(file), segment);
    } else if (isStretch && this.view.file) {
      this.view.goTo({ numbers: [], box: [...place, ...this.view.band] });
    }
    this.changed();
  }

  /** After an act: show it at once, and ask how the file stands with it. */
  changed() {
    this.redraw();
    this.refresh();
  }

  /** The detail, with the acts that are still on their way. */
  withPending(detail) {
    return detail;
  }

  redraw() {
    const { detail } = this;
    this.shown = detail && this.withPending(detail);
    setText(this.summary, this.shown?.summary ?? "");
    this.summary.title = this.summary.textContent;
    setText(this.warning, detail?.warnings.join(" ") ?? "");
    if (this.shown) this.view.show(this.shown);
  }

  close() {
    super.close();
    this.view.close();
  }

  #list() {
    const first = Math.max(0, this.position - LISTED_EACH_SIDE);
    const listed = this.names.slice(first, this.position + LISTED_EACH_SIDE);
    this.#picker.replaceChildren(...listed.map((name, at) => new Option(name, first + at)));
    this.#picker.value = this.position;
  }

  #receive(parcel) {
    const file = parcel.file ?? { name: this.name, problem: parcel.problem };
    const isFirst = this.detail === null;
    this.detail = { segments: [], within: [], marks: [], warnings: [], label: "", ...parcel, file };
    if (isFirst) this.view.open(file);
    this.redraw();
  }

  #readAhead() {
    const coming = () => this.names.slice(this.position + 1, this.position + 1 + FILES_AHEAD);
    for (const name of this.#ahead.keys()) if (!coming().includes(name)) this.#ahead.delete(name);
    for (const name of coming().filter((each) => !this.#ahead.has(each))) {
      const options = { later: true, needed: () => coming().includes(name) };
      this.bench.line.ask({ what: "file", file: name, span: null, segment: null }, options).then((detail) => {
        if (!detail?.file || !options.needed()) return;
        this.#ahead.set(name, { ...detail, progress: null });
        if (!detail.file.problem) this.bench.View.loadFile(this.bench, detail.file, this, options);
      });
    }
  }
}

/** One file with the segments that the settings would cut. */
export class PreviewMode extends FileMode {
  isAside = true;

  constructor(bench, scene) {
    super(bench, scene);
    this.root.append(this.view.root);
  }

  tell() {}
}
