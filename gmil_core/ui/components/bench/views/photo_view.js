// A photo, with zoom, its regions, and the points that were clicked.
import { setText } from "../../dom.js";
import { NO, YES } from "../acts.js";
import { spacer, tickBox } from "../controls.js";
import { decodePicture } from "../line.js";
import { badge, clamp, frame, onDrag, penFor, pointIn, tag, wheelFactor } from "./drawing.js";
import { drawNames } from "./lanes.js";
import { Regions } from "./regions.js";
import { View } from "./view.js";

// Not orange: on vegetation that is the very pair that red-green colour blindness confuses.
const TINT_RGB = [80, 50, 235];
const PICKED = "#F0E442";
const MOST_ZOOM = 40;
const NEAR_PX = 10;

const photoOf = (file, sharp = false) => ({ what: "photo", file: file.name, sharp });
const regionsOf = (file) => ({ what: "regions", file: file.name, cut: file.cut });
const decodeRegions = (parcel) => new Regions(parcel);

export class PhotoView extends View {
  static itemsAhead = 24;
  static contextUnit = "× its size";
  static hints = {
    annotate: "Click a region, or drag over many. Shift adds. Scroll to zoom, and drag with the right button to move.",
    listen: "Click the thing wherever you see it. Scroll to zoom, and drag to move.",
  };
  /** The point that was last clicked, in the photo's own pixels. */
  range = null;
  #photo = null;
  #regions = null;
  #zoom = 1;
  #centre = [0.5, 0.5];
  #layers = {};
  #tinted = true;
  #place = null;

  constructor(bench, mode) {
    super(bench, mode);
    if (!mode) return;
    const zoom = (label, key, title, run) =>
      mode.keys.button(label, key, run, { title, repeats: true, showsKey: false });
    const overlay = tickBox("Overlay", "Show what is drawn on the photo (T)", true, (on) => {
      this.#tinted = on;
      this.draw();
    });
    mode.keys.bind("t", () => overlay.click());
    this.tools.append(
      spacer(),
      "Zoom",
      zoom("−", "-", "Zoom out", () => this.#zoomBy(1 / 1.5)),
      zoom("+", "+", "Zoom in", () => this.#zoomBy(1.5)),
      zoom("Whole photo", "0", "Whole photo", () => this.#zoomBy(0)),
      overlay,
    );
    this.root.append(this.tools);
    onDrag(this.canvas, (start, event) => this.#place && this.#beginDrag(start, event));
    this.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    const wheel = (event) => {
      event.preventDefault();
      this.#zoomBy(1 / wheelFactor(event), pointIn(this.canvas, event));
    };
    this.canvas.addEventListener("wheel", wheel, { passive: false });
  }

  static load(bench, { file }, options) {
    const regions = file.cut && bench.line.get(regionsOf(file), decodeRegions, options);
    return Promise.all([bench.line.get(photoOf(file), decodePicture, options), regions]);
  }

  static loaded(bench, { file }) {
    return (!file.cut || bench.line.peek(regionsOf(file))) && bench.line.peek(photoOf(file));
  }

  static loadFile(bench, file, _mode, options) {
    PhotoView.load(bench, { file }, options);
  }

  get example() {
    const [first] = this.selected;
    if (first === undefined || !this.#regions) return this.range;
    return this.#regions.middle(first).map((share, axis) => Math.floor(share * this.#photo.size[axis]));
  }

  open(file, item = null) {
    super.open(file, item);
    this.range = null;
    this.#photo = null;
    this.#zoom = item ? null : 1;
    this.#centre = [0.5, 0.5];
    this.#fetch();
  }

  show(data) {
    this.#layers = {};
    if (this.file && data.file && data.file.cut !== this.file.cut) {
      this.file = data.file;
      this.#fetch();
    }
    super.show(data);
  }

  select(numbers, options) {
    this.#layers.picked = null;
    this.range = options?.range ?? null;
    super.select(numbers, options);
  }

  goTo(mark) {
    if (this.#regions) this.#centre = this.#regions.middle(mark.numbers[0]);
    this.select(mark.numbers);
  }

  async #fetch() {
    const { file, bench } = this;
    this.#regions = null;
    this.#layers = {};
    if (file && !file.problem && !PhotoView.loaded(bench, { file })) {
      this.draw();
      await PhotoView.load(bench, { file }, { needed: () => this.file === file });
      if (this.file !== file) return;
    }
    const photo = file && !file.problem ? bench.line.peek(photoOf(file)) : null;
    const regions = file?.cut ? bench.line.peek(regionsOf(file)) : null;
    if (photo?.problem) setText(this.message, photo.problem);
    this.#photo = photo?.image ? photo : null;
    this.#regions = regions?.numbers ? regions : null;
    this.draw();
    if (this.#photo) this.mode?.drawn();
  }

  draw() {
    const { pen, width, height } = penFor(this.canvas, this.size);
    this.#place = null;
    if (!this.file || !this.#photo || width === 0) return;
    const [across, down] = this.#photo.size;
    const fit = Math.min(width / across, height / down);
    if (this.#zoom === null) this.#frameItem(width / fit, height / fit);
    const size = [across * fit * this.#zoom, down * fit * this.#zoom];
    this.#centre = [width, height].map((room, axis) => {
      const half = Math.min(0.5, room / size[axis] / 2);
      return clamp(this.#centre[axis], half, 1 - half);
    });
    const place = [width / 2 - this.#centre[0] * size[0], height / 2 - this.#centre[1] * size[1], ...size];
    this.#place = place;
    this.canvas.dataset.place = place;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(this.#sharpest(size[0]).image, ...place);
    if (!this.#tinted) return;
    const { palette } = this.bench;
    if (this.#regions) this.#drawRegions(pen, palette);
    if (this.#regions) this.#drawOthers(pen, palette);
    if (this.item?.point) this.#drawCross(pen, this.item.point);
    for (const { place: point, present } of this.data.within) {
      const [x, y] = this.#onScreen([point[0] / across, point[1] / down]);
      badge(pen, palette, present ? YES : NO, x, y);
      if (`${point}` === `${this.range}`) frame(pen, PICKED, 2, [x - 11, y - 11, 22, 22]);
    }
  }

  /** It is open in the middle, so that the point itself can be seen. */
  #drawCross(pen, point) {
    const [x, y] = this.#onScreen(point.map((pixel, axis) => (pixel + 0.5) / this.#photo.size[axis]));
    const arms = new Path2D(`M${x} ${y - 6}v-20 M${x} ${y + 6}v20 M${x - 6} ${y}h-20 M${x + 6} ${y}h20`);
    for (const [colour, width] of Object.entries({ "#000": 4.5, [PICKED]: 2.5 })) {
      pen.strokeStyle = colour;
      pen.lineWidth = width;
      pen.stroke(arms);
    }
  }

  #frameItem(roomAcross, roomDown) {
    const [x, y, width, height] = this.item.box;
    const reach = 1.1 + 2 * this.bench.preferences.context;
    this.#zoom = clamp(Math.min(roomAcross / width, roomDown / height) / reach, 1, MOST_ZOOM);
    this.#centre = [(x + width / 2) / this.#photo.size[0], (y + height / 2) / this.#photo.size[1]];
  }

  #sharpest(shownWidth) {
    const { file, bench } = this;
    const { image, size } = this.#photo;
    if (!this.mode || shownWidth < 1.3 * image.width || image.width >= size[0]) return this.#photo;
    const sharp = bench.line.peek(photoOf(file, true));
    if (!sharp) {
      const needed = () => this.file === file;
      bench.line.get(photoOf(file, true), decodePicture, { needed }).then(() => needed() && this.draw());
    }
    return sharp?.image ? sharp : this.#photo;
  }

  #drawRegions(pen, palette) {
    const regions = this.#regions;
    const layers = this.#layers;
    const { segments } = this.data;
    const picked = this.item ? new Set(this.item.segments.map((each) => each.number)) : this.selected;
    const scale = this.#place[2] / regions.width;
    const stroke = (path, colour, width) => {
      pen.strokeStyle = colour;
      pen.lineWidth = width / scale;
      pen.stroke(path);
    };
    pen.save();
    pen.transform(scale, 0, 0, this.#place[3] / regions.height, this.#place[0], this.#place[1]);
    pen.lineCap = "square";
    if (segments.length > 0) {
      const opacities = segments.map((each) => 0.4 * (each.posterior ?? 0));
      layers.tint ??= regions.tint(TINT_RGB, opacities);
      layers.marks ??= regions.borders((number) => Boolean(segments[number]?.marked));
      regions.all ??= regions.borders((number) => number);
      pen.drawImage(layers.tint, 0, 0);
      stroke(regions.all, segments[0].posterior === undefined ? "#fffc" : "#fff5", 0.75);
      stroke(layers.marks, "#fff", 2.5);
    }
    if (picked.size > 0) {
      layers.picked ??= regions.borders((number) => picked.has(number));
      stroke(layers.picked, "#000", 4.5);
      stroke(layers.picked, PICKED, 2.5);
    }
    pen.restore();
    for (const { number, answer } of segments.filter((each) => each.answer >= 0)) {
      badge(pen, palette, answer, ...this.#onScreen(regions.middle(number)));
    }
  }

  /** Each other species' number on its regions, with a badge where that is a verdict. */
  #drawOthers(pen, palette) {
    const regions = this.#regions;
    const { size } = this.#photo;
    const spots = new Map();
    for (const species of this.others) {
      for (const place of [...(species.marks ?? []), ...(species.verdicts ?? [])]) {
        const [x, y, width, height] = place.box;
        const centre = [(x + width / 2) / size[0], (y + height / 2) / size[1]];
        // Its own region's middle, unless that species' photos were cut another way.
        const middle = regions.middle(place.number);
        const isWithin =
          middle &&
          [width, height].every((side, axis) => Math.abs(middle[axis] - centre[axis]) <= side / size[axis] / 2);
        const at = isWithin ? middle : centre;
        spots.set(`${at}`, { at, signs: [...(spots.get(`${at}`)?.signs ?? []), [species.number, place.answer]] });
      }
    }
    const answered = new Set(
      this.data.segments.filter((each) => each.answer >= 0).map((each) => `${regions.middle(each.number)}`),
    );
    for (const { at, signs } of spots.values()) {
      const widths = signs.map(([, answer]) => (answer === undefined ? 12 : 26));
      let [x, y] = this.#onScreen(at);
      x += 6 - widths.reduce((sum, each) => sum + each) / 2;
      y += answered.has(`${at}`) ? 14 : 0;
      signs.forEach(([number, answer], index) => {
        tag(pen, palette, number, x, y);
        if (answer !== undefined) badge(pen, palette, answer, x + 13, y);
        x += widths[index];
      });
    }
    if (this.mode) drawNames(pen, palette, this.others);
  }

  #onScreen(shares) {
    return shares.map((share, axis) => this.#place[axis] + share * this.#place[2 + axis]);
  }

  #shares({ x, y }) {
    return [x, y].map((pixels, axis) => (pixels - this.#place[axis]) / this.#place[2 + axis]);
  }

  #zoomBy(factor, point) {
    if (!this.#place) return;
    const zoom = clamp(this.#zoom * factor, 1, MOST_ZOOM);
    const fixed = point ? this.#shares(point) : this.#centre;
    this.#centre = this.#centre.map((share, axis) => fixed[axis] + ((share - fixed[axis]) * this.#zoom) / zoom);
    this.#zoom = zoom;
    this.draw();
  }

  #beginDrag(start, down) {
    const { file } = this;
    if (down.button !== 0 || this.data.segments.length === 0) {
      const centre = this.#centre;
      const move = ({ x, y }) => {
        if (!this.#place) return;
        this.#centre = [centre[0] - (x - start.x) / this.#place[2], centre[1] - (y - start.y) / this.#place[3]];
        this.draw();
      };
      const isClick = (dragged) => !dragged && down.button === 0 && this.file === file;
      return { move, end: (_, dragged, event) => isClick(dragged) && this.#clickPoint(start, event) };
    }
    const under = (point) => this.#place && this.#regions?.at(...this.#shares(point));
    const swept = new Set(down.shiftKey ? this.selected : []);
    let last = start;
    const move = (point) => {
      if (this.file !== file) return;
      const before = swept.size;
      const steps = Math.ceil(Math.hypot(point.x - last.x, point.y - last.y) / 2) || 1;
      for (let step = 0; step <= steps; step += 1) {
        const part = step / steps;
        const number = under({ x: last.x + part * (point.x - last.x), y: last.y + part * (point.y - last.y) });
        if (Number.isInteger(number)) swept.add(number);
      }
      last = point;
      if (swept.size > before) this.select(swept);
    };
    return { move, end: (_, dragged, event) => dragged || this.file !== file || this.pick(under(start), event) };
  }

  #clickPoint(at, event) {
    const shares = this.#shares(at);
    if (this.item || shares.some((share) => share < 0 || share >= 1)) return;
    const { size } = this.#photo;
    const near = this.data.within.find(({ place }) => {
      const [x, y] = this.#onScreen([place[0] / size[0], place[1] / size[1]]);
      return Math.hypot(x - at.x, y - at.y) <= NEAR_PX;
    });
    const point = near?.place ?? shares.map((share, axis) => Math.floor(share * size[axis]));
    this.select([], { range: point });
    if (!near) this.mode.placed(point, event);
  }
}
