// A recording: its spectrogram, with a playhead, zoom and selection.
import { element, setText } from "../../dom.js";
import { decodePicture } from "../line.js";
import { clamp, clock, frame, onDrag, paint, penFor, pointIn, wheelFactor, write, zoomed } from "./drawing.js";
import { drawLanes, LANE_PX, lanesFor, NAMES_PX } from "./lanes.js";
import { drawAxes, drawOtherBoxes, drawOverview, drawSegments, drawStretches, scalesFor } from "./sound_layers.js";
import { pictureFilter, soundTools } from "./sound_tools.js";
import { Tiles } from "./tiles.js";
import { View } from "./view.js";

const AXIS_PX = 44;
const axisWidth = (mode) => (mode?.others?.unknown.length ? NAMES_PX : AXIS_PX);
const OVERVIEW_PX = 34; // as in workbench.css
const SCORES_PX = 26;
const HEARD_S = 2;
const FLAT_DRAG_PX = 24;

function spanAround({ file, box }, context) {
  return [Math.max(0, box[0] - context * file.speed), Math.min(file.duration, box[1] + context * file.speed)];
}

const cardOf = (bench, item) => ({
  what: "card",
  file: item.file.name,
  span: spanAround(item, bench.preferences.context),
  band: item.file.band,
});

const unionOf = (boxes) => [Math.min, Math.max, Math.min, Math.max].map((end, at) => end(...boxes.map((b) => b[at])));

export class SoundView extends View {
  static contextUnit = " s";
  static hasSound = true;
  static hints = {
    annotate: "Click a segment or drag over several. Scroll to zoom, with Shift for frequency. Drag an axis to move.",
    listen:
      "Drag over a call to label it. With Shift, a drag only selects. Click to move the playhead; scroll to zoom.",
  };
  span = [0, 1];
  band = [0, 1];
  cursor = 0;
  /** A dragged box, or a chosen stretch or mark: start, end, and perhaps low and high. */
  range = null;
  /** Whether every tile in view has come. */
  isSharp = false;
  #bandIsChosen = false;
  #card = null;
  #isComplete = false;
  #scales = null;
  #picture = element("canvas", "spectrogram");
  #playhead = element("div", "playhead");
  #overview = element("canvas", "overview", { role: "img", "aria-label": "The whole recording" });
  #clock = element("span", "clock", { role: "timer" });
  #readout = element("div", "readout");
  #playButton = null;
  #tiles;

  constructor(bench, mode) {
    super(bench, mode);
    this.#tiles = new Tiles(bench.line, () => this.draw());
    this.stage.prepend(this.#picture);
    this.stage.append(this.#playhead);
    if (!mode) return;
    this.#playButton = mode.keys.button("Play", " ", () => this.toggle(), { title: "Play or pause", look: "play" });
    this.tools.append(this.#playButton, this.#clock, ...soundTools(this, mode.keys));
    this.root.append(this.#overview, this.tools);
    this.stage.append(this.#readout);
    this.canvas.addEventListener("pointermove", (event) => this.#readOut(pointIn(this.canvas, event)));
    this.canvas.addEventListener("pointerleave", () => this.#readOut(null));
    onDrag(this.canvas, (start, event) => this.file && this.#beginDrag(start, event));
    onDrag(this.#overview, (start) => this.file && this.#beginOverviewDrag(start));
    this.canvas.addEventListener("wheel", (event) => this.file && this.#wheel(event), { passive: false });
  }

  static load(bench, item, options) {
    return bench.line.get(cardOf(bench, item), decodePicture, options);
  }

  static loaded(bench, item) {
    return bench.line.peek(cardOf(bench, item));
  }

  static spanOf(item) {
    return item.box.slice(0, 2);
  }

  static meet({ box }, { box: own }) {
    return box[1] > own[0] + 1e-6 && box[0] < own[1] - 1e-6 && box[3] > own[2] && box[2] < own[3];
  }

  static loadFile(bench, file, mode, options) {
    for (const tile of Tiles.requests(
      file,
      file.opening,
      file.band,
      mode.root.clientWidth - axisWidth(mode),
      bench.preferences.fft,
    )) {
      bench.line.get(tile, decodePicture, options);
    }
  }

  get wantedSpan() {
    const [start, end] = this.span;
    return [2 * start - end, 2 * end - start];
  }

  get isCovered() {
    const [start, end] = this.data.span ?? this.span;
    return start <= this.span[0] + 1e-6 && end >= this.span[1] - 1e-6;
  }

  get showsSelection() {
    return this.selection.some(({ box }) => box[1] > this.span[0] && box[0] < this.span[1]);
  }

  get example() {
    return this.range?.slice(0, 2) ?? null;
  }

  /** The last two seconds that were heard, or null if nothing has been. */
  get justHeard() {
    const now = this.bench.player.isPlaying(this) ? this.bench.player.position : this.cursor;
    return now > 0 ? [Math.max(0, now - HEARD_S * this.file.speed), now] : null;
  }

  open(file, item = null) {
    if (this.bench.player.isPlaying(this)) this.bench.player.stop();
    super.open(file, item);
    this.range = null;
    this.#isComplete = false;
    if (!file || file.problem) {
      this.file = null;
      this.canvas.dataset.sharp = false;
      setText(this.#clock, "");
    } else {
      this.#card = item && SoundView.loaded(this.bench, item);
      this.#tiles.open(file, this.#card);
      this.span = item ? spanAround(item, this.bench.preferences.context) : file.opening;
      const hidesItem = item && (item.box[2] >= this.band[1] || item.box[3] <= this.band[0]);
      this.#bandIsChosen &&= !hidesItem && this.band[1] <= file.highest;
      if (!this.#bandIsChosen) this.band = file.band;
      this.cursor = this.span[0];
    }
    this.draw();
  }

  close() {
    this.open(null);
    super.close();
  }

  select(numbers, options) {
    const chosen = new Set([...(options?.adding ? this.selected : []), ...numbers]);
    const boxes = this.data.segments.filter((each) => chosen.has(each.number)).map((each) => each.box);
    this.range = options?.range ?? (boxes.length ? unionOf(boxes) : null);
    if (this.range && !this.bench.player.isPlaying(this)) this.cursor = this.range[0];
    super.select(chosen);
  }

  goTo({ numbers, box }) {
    this.bench.player.stop();
    // All of it must be seen, as one answer will be about all of it.
    const overflow = (box[1] - box[0]) / (this.span[1] - this.span[0]);
    if (overflow > 1) this.zoomTime(1.2 * overflow);
    if (box[0] < this.span[0] || box[1] > this.span[1]) this.#centreOn((box[0] + box[1]) / 2);
    this.select(numbers, { range: box });
  }

  placeInWords(boxes) {
    const [start, end] = unionOf(boxes);
    const digits = end - start < 0.2 ? 3 : 2;
    const onClock = start >= 60 ? ` (${clock(start, digits)})` : "";
    return `${start.toFixed(digits)} to ${end.toFixed(digits)} s${onClock}`;
  }

  zoomTime(factor, centre) {
    if (!this.file) return;
    const anchor = this.range ?? this.item?.box;
    const middle = anchor ? (anchor[0] + anchor[1]) / 2 : this.cursor;
    const inView = middle >= this.span[0] && middle <= this.span[1];
    const around = centre ?? (inView ? middle : (this.span[0] + this.span[1]) / 2);
    const limits = { shortest: 0.1 * this.file.speed, longest: this.file.longest, end: this.file.duration };
    this.#look(zoomed(this.span, factor, around, limits), this.band);
  }

  zoomBand(factor, centre) {
    if (!this.file) return;
    const [low, high] = this.range?.length === 4 ? this.range.slice(2) : this.band;
    const { highest } = this.file;
    const limits = { shortest: highest / 50, longest: highest, end: highest };
    this.#bandIsChosen = true;
    this.#look(this.span, zoomed(this.band, factor, centre ?? clamp((low + high) / 2, ...this.band), limits));
  }

  resetZoom() {
    if (!this.file) return;
    this.#bandIsChosen = false;
    this.band = this.file.band;
    if (this.item) this.#look(spanAround(this.item, this.bench.preferences.context), this.band);
    else this.zoomTime((this.file.opening[1] - this.file.opening[0]) / (this.span[1] - this.span[0]));
  }

  goToTime(time) {
    this.#seek(time);
    this.#centreOn(time);
  }

  /** By a share of the view's width. */
  skip(share) {
    if (!this.file) return;
    this.#seek(clamp(this.cursor + share * (this.span[1] - this.span[0]), 0, this.file.duration));
    if (this.cursor < this.span[0] || this.cursor > this.span[1]) this.#centreOn(this.cursor);
  }

  toggle() {
    if (this.bench.player.isPlaying(this)) this.bench.player.stop();
    else this.play();
  }

  play() {
    if (!this.file) return;
    this.bench.player.stop();
    const [start, end] = this.range ?? (this.item ? this.span : [0, this.file.duration]);
    const from = this.cursor > start && this.cursor < end - 1e-3 ? this.cursor : start;
    const origin = this.item ? start : 0;
    const box = this.range?.length === 4 ? this.range : this.item?.box;
    this.bench.player.play({ ...this.#passage(this.file, from, end, box), origin }, this);
    if (this.#playButton) setText(this.#playButton.firstChild, "Pause");
  }

  replay() {
    if (this.bench.player.isPlaying(this)) this.play();
  }

  prepareSound(item, needed) {
    const span = spanAround(item, this.bench.preferences.context);
    this.bench.player.prepare({ ...this.#passage(item.file, ...span, item.box), origin: span[0] }, needed);
  }

  moved(position) {
    const wasInView = this.cursor >= this.span[0] && this.cursor <= this.span[1];
    this.cursor = position;
    const length = this.span[1] - this.span[0];
    if (wasInView && position > this.span[1] + 1e-6) this.#centreOn(position + 0.45 * length);
    this.#placePlayhead();
  }

  stopped({ position, complete, problem }) {
    this.cursor = position;
    if (complete && this.bench.preferences.loop && this.root.isConnected) queueMicrotask(() => this.play());
    if (problem) this.bench.say(problem);
    if (this.#playButton) setText(this.#playButton.firstChild, "Play");
    this.#placePlayhead();
  }

  draw() {
    const { pen, width, height } = penFor(this.canvas, this.size);
    this.root.classList.toggle("empty", !this.file);
    const scores = this.data.overview ? SCORES_PX : 0;
    const others = lanesFor(this.others);
    const lane = scores + others.length * LANE_PX;
    const left = this.mode ? axisWidth(this.mode) : 0;
    if (!this.file || width <= left || height <= lane + SCORES_PX) return;
    const { palette } = this.bench;
    const area = { left, top: 0, width: width - left, height: height - lane - (this.mode ? 22 : 0) };
    const scales = scalesFor(area, this.span, this.band);
    this.#scales = scales;
    const filter = pictureFilter(this.bench.preferences, palette.dark);
    Object.assign(this.#picture.style, { left: `${left}px`, width: `${area.width}px`, height: `${area.height}px` });
    Object.assign(this.#picture.style, { filter });
    this.#playhead.style.height = `${area.height + lane}px`;

    const asOpened = this.item && `${this.span}` === `${spanAround(this.item, this.bench.preferences.context)}`;
    const { fft } = this.bench.preferences;
    const fetching = !(asOpened && this.#card && !this.#bandIsChosen && !(fft && this.mode));
    const options = { fetching, readingAhead: !this.item, fft };
    const drawn = this.#tiles.draw(this.#picture, area, this.span, this.band, options);
    this.isSharp = drawn.complete;
    setText(this.message, drawn.problem ?? this.#card?.problem ?? "");

    const across = ({ box }) => [scales.x(box[0]), scales.x(box[1])];
    drawLanes(pen, palette, others, { left, top: area.height + scores, width: area.width }, across);
    pen.save();
    pen.clip(new Path2D(`M${left} 0H${width}V${height}H${left}z`));
    const visible = this.data.segments.filter(({ box }) => box[1] > this.span[0] && box[0] < this.span[1]);
    drawSegments(pen, palette, scales, visible, this.selected, scores);
    drawOtherBoxes(pen, palette, scales, this.others, this.file.band);
    drawStretches(pen, palette, scales, this.data.within);
    if (this.item) frame(pen, palette.mark, 2, scales.box(this.item.box));
    const asked = this.item?.box ?? this.range;
    if (asked && others.length > 0) {
      const [from, to] = across({ box: asked });
      frame(pen, palette.pick, 1, [from, area.height + scores, to - from, lane - scores], [3, 3]);
    }
    if (this.range && this.selected.size === 0) paint(pen, palette.pick, 0.14, ...scales.box(this.range));
    if (this.range) frame(pen, palette.pick, 1, scales.box(this.range));
    pen.restore();
    frame(pen, "#8884", 1, [left + 0.5, 0.5, area.width - 1, area.height - 1]);
    this.#placePlayhead();
    if (!this.mode) return;
    drawAxes(pen, palette, scales, this.span, this.band, lane);
    if (scores) write(pen, palette, "Score", left - 7, area.height + scores / 2, "right");
    Object.assign(this.#overview.style, { marginLeft: `${left}px`, width: `${area.width}px` });
    drawOverview(
      this.#overview,
      { width: area.width, height: OVERVIEW_PX },
      palette,
      this.file.duration,
      this.span,
      this.data,
    );
    Object.assign(this.canvas.dataset, { span: this.span, band: this.band, left, sharp: this.isSharp });
    if (drawn.complete && !this.#isComplete) {
      this.#isComplete = true;
      this.mode.drawn();
    }
  }

  /** The time and frequency at the pointer, and the bounds of any box. */
  #readOut(point) {
    const { time, hertz, area } = this.#scales ?? {};
    const inKhz = (value) => (value / 1000).toFixed(this.band[1] - this.band[0] < 2000 ? 3 : 2);
    const isInside = point && this.file && area && point.x >= area.left && point.y <= area.height;
    const band = this.range?.length === 4 ? `, ${inKhz(this.range[2])} to ${inKhz(this.range[3])} kHz` : "";
    const box = this.range ? `Box: ${this.placeInWords([this.range])}${band}. ` : "";
    setText(this.#readout, isInside ? `${box}${clock(time(point.x), 3)}, ${inKhz(hertz(point.y))} kHz` : "");
  }

  #passage(file, from, to, box) {
    const { speed, bandOnly } = this.bench.preferences;
    const inView = this.#bandIsChosen ? this.band : file.band;
    const both = box && [Math.max(box[2], inView[0]), Math.min(box[3], inView[1])];
    const band = !this.#bandIsChosen && box ? box.slice(2) : both && both[0] < both[1] ? both : inView;
    return { file, from, to, speed: speed * file.speed, band: bandOnly ? band.map(Math.round) : null };
  }

  #placePlayhead() {
    if (!this.file || !this.#scales) return;
    const outside = this.cursor < this.span[0] || this.cursor > this.span[1];
    this.#playhead.hidden = outside || !(this.mode || this.bench.player.isPlaying(this));
    this.#playhead.style.transform = `translateX(${this.#scales.x(this.cursor) - 1}px)`;
    const slowed = this.file.speed < 1 ? ", ten times slower" : "";
    const digits = this.bench.player.isPlaying(this) ? 1 : 2;
    setText(this.#clock, `${clock(this.cursor, digits)} of ${clock(this.file.duration, 1)}${slowed}`);
  }

  #look(span, band) {
    this.span = span;
    this.band = band;
    this.draw();
    this.mode?.viewed();
  }

  #centreOn(time) {
    const length = this.span[1] - this.span[0];
    const start = clamp(time - length / 2, 0, Math.max(0, this.file.duration - length));
    this.#look([start, start + length], this.band);
  }

  #seek(time) {
    const wasPlaying = this.bench.player.isPlaying(this);
    this.bench.player.stop();
    this.select([]);
    this.cursor = time;
    this.#placePlayhead();
    if (wasPlaying) this.play();
  }

  #wheel(event) {
    event.preventDefault();
    const { x, y } = pointIn(this.canvas, event);
    const { time, hertz, area } = this.#scales;
    if (event.shiftKey || x < area.left) this.zoomBand(wheelFactor(event), hertz(y));
    else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) this.zoomTime(wheelFactor(event), time(x));
    else this.#centreOn(time(area.left + area.width / 2 + event.deltaX));
  }

  #beginOverviewDrag(start) {
    const move = ({ x }) => this.#centreOn((x * this.file.duration) / this.#overview.clientWidth);
    move(start);
    return { move, end: () => this.#seek(this.span[0]) };
  }

  #beginDrag(start, down) {
    const { time, hertz, area } = this.#scales;
    const { file, span, band } = this;
    if (start.x < area.left) {
      const move = ({ y }) => {
        const by = clamp(hertz(start.y) - hertz(y), -band[0], file.highest - band[1]);
        this.#bandIsChosen = true;
        this.#look(this.span, [band[0] + by, band[1] + by]);
      };
      return { move };
    }
    if (start.y > this.canvas.clientHeight - 22 || down.button !== 0) {
      const move = ({ x }) => this.#centreOn((span[0] + span[1]) / 2 + time(start.x) - time(x));
      return { move, end: (_, dragged) => dragged || this.#seek(time(start.x)) };
    }
    const rangeTo = ({ x, y }) => {
      const times = [time(start.x), clamp(time(x), ...span)].sort((a, b) => a - b);
      const pitches = [hertz(start.y), hertz(y)].map((each) => clamp(each, ...band)).sort((a, b) => a - b);
      return Math.abs(y - start.y) < FLAT_DRAG_PX ? times : [...times, ...pitches];
    };
    const move = (point) => {
      if (this.file !== file) return;
      this.range = rangeTo(point);
      this.draw();
    };
    const end = (point, dragged, event) => {
      if (this.file !== file) return;
      if (dragged && Math.abs(point.x - start.x) >= 2) this.#dragged(rangeTo(point), event);
      else this.#clicked(time(start.x), clamp(hertz(start.y), ...band), start.y > area.height, event);
    };
    return { move, end };
  }

  #dragged(range, event) {
    const [start, end, low = 0, high = Number.POSITIVE_INFINITY] = range;
    const touched = ({ box }) => box[1] > start && box[0] < end && box[3] > low && box[2] < high;
    const numbers = this.data.segments.filter(touched).map((each) => each.number);
    this.select(numbers, { range, adding: event.shiftKey });
    if (!event.shiftKey) this.mode.placed(range.slice(0, 2), event, range.slice(2));
  }

  #clicked(time, hertz, inLane, event) {
    const under = ({ box }) => box[0] <= time && time < box[1] && (inLane || (box[2] <= hertz && hertz <= box[3]));
    const segment = this.data.segments.findLast(under);
    const stretch = this.data.within.find(({ place }) => place[0] <= time && time < place[1]);
    if (!segment && !stretch) return this.#seek(time);
    this.bench.player.stop();
    if (segment) this.pick(segment.number, event);
    else this.select([], { range: [...stretch.place, ...(stretch.band ?? [])] });
    if (this.range) this.play();
  }
}
