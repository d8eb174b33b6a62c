// What the modes ask of a picture of one file, whatever its medium.
import { element, setText } from "../../dom.js";
import { row } from "../controls.js";

export class View {
  static itemsAhead = 120;
  static hints = {};
  file = null;
  item = null;
  data = { segments: [], within: [] };
  selected = new Set();
  /** Each other species, with its marks and verdicts in this file once they have come. */
  others = [];
  canvas = element("canvas", "overlay", { role: "img" });
  message = element("div", "message");
  stage = element("div", "stage", {}, this.canvas, this.message);
  tools = row("tools");
  root = element("div", "view", {}, this.stage);
  #size = null;
  #resizing = new ResizeObserver(([{ contentRect }]) => {
    this.#size = contentRect;
    this.draw();
  });

  /** `mode` hears of what is `selected`, `placed` and `viewed`. A view with no mode is a gallery's still picture. */
  constructor(bench, mode) {
    this.bench = bench;
    this.mode = mode;
    this.#resizing.observe(this.stage);
  }

  /** Fetches what an item's picture needs. `loaded` has it afterwards. */
  static async load() {}

  static loaded() {
    return {};
  }

  /** The span in which to look for other species around an item. */
  static spanOf() {
    return null;
  }

  /** Whether a place of another species, which may have been cut differently, is part of this segment. */
  static meet(place, segment) {
    return `${place.box}` === `${segment.box}` && (place.box.length > 0 || place.number === segment.number);
  }

  /** Remembered, as measuring makes the browser lay the page out between a key and its picture. */
  get size() {
    return this.#size ?? this.stage.getBoundingClientRect();
  }

  /** Why the file cannot be shown, if it cannot. */
  get problem() {
    return this.message.textContent;
  }

  /** The stretch of a long file whose segments are wanted, and whether those in hand cover the view. */
  get wantedSpan() {
    return null;
  }

  get isCovered() {
    return true;
  }

  get selection() {
    return this.data.segments.filter((each) => this.selected.has(each.number));
  }

  get showsSelection() {
    return true;
  }

  /** The stretch or point that stands for the selection in a search. */
  get example() {
    return null;
  }

  open(file, item = null) {
    this.file = file;
    this.item = item;
    this.data = { segments: [], within: [] };
    this.selected = new Set();
    this.others = this.mode?.others?.unknown ?? [];
    setText(this.message, file?.problem ?? "");
    this.canvas.setAttribute("aria-label", file?.name ?? "");
  }

  show(data) {
    this.data = data;
    this.draw();
  }

  showOthers(others) {
    this.others = others;
    this.draw();
  }

  select(numbers, { adding = false } = {}) {
    this.selected = new Set([...(adding ? this.selected : []), ...numbers]);
    this.draw();
    this.mode.selected();
  }

  /** A click on one segment. With Shift it is added to the others, or taken from them. */
  pick(clicked, event) {
    const number = this.data.segments.some((each) => each.number === clicked) ? clicked : undefined; // or a margin
    if (event.shiftKey && this.selected.delete(number)) this.select(this.selected);
    else this.select(number === undefined ? [] : [number], { adding: event.shiftKey });
  }

  goTo(mark) {
    this.select(mark.numbers);
  }

  placeInWords() {
    return "";
  }

  draw() {}

  play() {}

  prepareSound() {}

  close() {
    this.#resizing.disconnect();
    this.file = null;
  }
}
