// A bag of a feature table, which has nothing to show but its segments' scores.
import { setText } from "../../dom.js";
import { badge, clamp, frame, onDrag, paint, penFor, ticks, write } from "./drawing.js";
import { drawLanes, LANE_PX, lanesFor, NAMES_PX } from "./lanes.js";
import { View } from "./view.js";

const MARGIN = { top: 22, bottom: 22 };

export class RowsView extends View {
  static hints = { annotate: "Bars are scores, and lines the segment alone. Click a bar, or drag over several." };

  constructor(bench, mode) {
    super(bench, mode);
    if (mode) onDrag(this.canvas, (start, event) => this.#beginDrag(start, event));
  }

  static loadFile() {}

  get problem() {
    return this.file?.problem;
  }

  get #left() {
    return this.others.length > 0 ? NAMES_PX : 44;
  }

  open(file, item = null) {
    super.open(file, item);
    const numbers = item && (item.segment ?? item.segments.map((each) => each.number).join(", "));
    if (item) setText(this.message, `${file.name}, segment ${numbers}`);
    this.draw();
    if (file) this.mode?.drawn();
  }

  draw() {
    const { pen, width, height } = penFor(this.canvas, this.size);
    const { segments, cutoff } = this.data;
    if (segments.length === 0 || width === 0) return;
    const { palette } = this.bench;
    const step = (width - this.#left) / segments.length;
    const others = lanesFor(this.others);
    const floor = height - MARGIN.bottom - others.length * LANE_PX;
    const y = (score) => floor - score * (floor - MARGIN.top);
    const x = (number) => this.#left + number * step;
    for (const score of [0, 0.5, 1]) {
      paint(pen, palette.ink, 0.15, this.#left, y(score), width, 1);
      write(pen, palette, score.toFixed(1), this.#left - 7, y(score), "right");
    }
    for (const { number, posterior, probability, marked, answer } of segments) {
      const bar = [x(number) + 0.1 * step, y(posterior), Math.max(1, 0.8 * step), floor - y(posterior)];
      paint(pen, marked ? palette.mark : palette.score, marked ? 1 : 0.5, ...bar);
      paint(pen, palette.ink, 0.8, bar[0], y(probability) - 1, bar[2], 2);
      if (this.selected.has(number)) frame(pen, palette.pick, 2, [x(number), 1, step, floor], [7, 4]);
      badge(pen, palette, answer, x(number + 0.5), MARGIN.top / 2);
    }
    const lanes = { left: this.#left, top: floor, width: width - this.#left };
    drawLanes(pen, palette, others, lanes, ({ number }) => [x(number), x(number + 1)]);
    frame(pen, palette.ink, 0.5, [this.#left, y(cutoff), width, 0], [3, 5]);
    write(pen, palette, "cut-off", width - 2, y(cutoff) - 8, "right");
    for (const number of ticks(0, segments.length, width / 50).values.filter(Number.isInteger)) {
      write(pen, palette, number, x(number + 0.5), height - MARGIN.bottom + 12);
    }
  }

  #beginDrag(start, down) {
    const { length } = this.data.segments;
    if (length === 0) return null;
    const step = (this.canvas.clientWidth - this.#left) / length;
    const under = ({ x }) => clamp(Math.floor((x - this.#left) / step), 0, length - 1);
    const earlier = down.shiftKey ? [...this.selected] : [];
    const move = (point) => {
      const [first, last] = [under(start), under(point)].sort((a, b) => a - b);
      this.select([...earlier, ...Array.from({ length: last - first + 1 }, (_, at) => first + at)]);
    };
    return { move, end: (_, dragged, event) => dragged || this.pick(under(start), event) };
  }
}
