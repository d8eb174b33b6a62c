// A photo or a mosaic, with zoom, its regions, and the points that were clicked.
import { setText } from "../../dom.js";
import { NO, YES } from "../acts.js";
import { spacer, tickBox } from "../controls.js";
import { decodePicture } from "../line.js";
import { badge, clamp, frame, onDrag, penFor, pointIn, tag, wheelFactor } from "./drawing.js";
import { drawNames } from "./lanes.js";
import { covers, decodeRegions, loadedWindow, loadWindow, windowAround, windowOfItem } from "./mosaic_window.js";
import { View } from "./view.js";

// Not orange: on vegetation that is the very pair that red-green colour blindness confuses.
const TINT_RGB = [80, 50, 235];
const PICKED = "#F0E442";
const MOST_ZOOM = 40;
// A mosaic can be enlarged until one of its pixels is this wide.
const WIDEST_PIXEL_PX = 12;
// Regions that are smaller than this on the screen are drawn without their borders, which would hide the ground.
const SMALLEST_BORDERED_PX = 14;
const NEAR_PX = 10;

const photoOf = (file, sharp = false) => ({ what: "photo", file: file.name, sharp });
const regionsOf = (file) => ({ what: "regions", file: file.name, cut: file.cut });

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
  #whole = null;
  /** Of a mosaic: the window that is shown over the whole, and the one that has been asked for. */
  #window = null;
  #awaited = null;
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

  static async load(bench, { file, box }, options) {
    const regions = file.cut && bench.line.get(regionsOf(file), decodeRegions, options);
    const [photo] = await Promise.all([bench.line.get(photoOf(file), decodePicture, options), regions]);
    if (photo?.isMosaic && box) await loadWindow(bench, file, windowOfItem({ box }), options);
  }

  static loaded(bench, { file, box }) {
    const photo = (!file.cut || bench.line.peek(regionsOf(file))) && bench.line.peek(photoOf(file));
    return photo?.isMosaic && box && !loadedWindow(bench, file, windowOfItem({ box })) ? null : photo;
  }

  static loadFile(bench, file, _mode, options) {
    PhotoView.load(bench, { file }, options);
  }

  get example() {
    const [first] = this.selected;
    if (first === undefined || !this.#regions) return this.range;
    return this.#middle(first).map((share, axis) => Math.floor(share * this.#photo.size[axis]));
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
    if (this.#regions) this.#centre = this.#middle(mark.numbers[0]);
    this.select(mark.numbers);
  }

  async #fetch() {
    const { file, bench } = this;
    this.#regions = null;
    this.#window = null;
    this.#awaited = null;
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
    this.#whole = regions?.numbers ? regions : null;
    this.#regions = this.#whole;
    if (photo?.isMosaic && this.item) this.#window = loadedWindow(bench, file, windowOfItem(this.item));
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
    if (this.#photo.isMosaic) this.#drawWindow(pen, width, height);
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

  /** Until the window in view has come, the last one and the whole stand in for it. */
  #drawWindow(pen, width, height) {
    const { image, size } = this.#photo;
    const apart = size[0] / this.#place[2];
    const [from, to] = [
      { x: 0, y: 0 },
      { x: width, y: height },
    ].map((corner) => this.#shares(corner).map((share, axis) => clamp(share, 0, 1) * size[axis]));
    const wanted = windowAround([...from, to[0] - from[0], to[1] - from[1]], apart);
    if (!this.item && apart * image.width > 0.9 * size[0]) {
      this.#window = null;
      this.#awaited = null;
    } else if (!(this.#window && covers(this.#window, wanted))) this.#askFor(wanted);
    const { picture, regions } = this.#window ?? {};
    if (picture?.image) {
      const [x, y, across, down] = picture.box;
      pen.drawImage(picture.image, ...this.#onScreen([x / size[0], y / size[1]]), across / apart, down / apart);
    }
    const shown = regions?.numbers ? regions : this.#whole;
    if (shown !== this.#regions) this.#layers = {};
    this.#regions = shown;
    this.canvas.dataset.window = this.#window ? [...this.#window.box, this.#window.step] : "";
  }

  async #askFor(wanted) {
    const { file, bench } = this;
    if (this.#awaited && covers(this.#awaited, wanted)) return;
    this.#awaited = wanted;
    const needed = () => this.file === file && this.#awaited === wanted;
    await loadWindow(bench, file, wanted, { needed });
    if (!needed()) return;
    this.#awaited = null;
    this.#window = loadedWindow(bench, file, wanted) ?? this.#window;
    this.draw();
  }

  /** As shares. A segment outside the regions in hand, or too small to show in them, has the middle of its box. */
  #middle(number) {
    const middle = this.#regions.middle(number);
    if (middle) return middle;
    const { segments } = this.data;
    const { box } =
      segments[number]?.number === number ? segments[number] : segments.find((each) => each.number === number);
    return [0, 1].map((axis) => (box[axis] + box[2 + axis] / 2) / this.#photo.size[axis]);
  }

  get #mostZoom() {
    return this.#photo.isMosaic
      ? Math.max(MOST_ZOOM, (WIDEST_PIXEL_PX * this.#photo.size[0]) / this.size.width)
      : MOST_ZOOM;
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
    this.#zoom = clamp(Math.min(roomAcross / width, roomDown / height) / reach, 1, this.#mostZoom);
    this.#centre = [(x + width / 2) / this.#photo.size[0], (y + height / 2) / this.#photo.size[1]];
  }

  #sharpest(shownWidth) {
    const { file, bench } = this;
    const { image, size, isMosaic } = this.#photo;
    if (isMosaic || !this.mode || shownWidth < 1.3 * image.width || image.width >= size[0]) return this.#photo;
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
    const scale = (this.#place[2] * regions.frame[2]) / regions.width;
    const stroke = (path, colour, width) => {
      pen.strokeStyle = colour;
      pen.lineWidth = width / scale;
      pen.stroke(path);
    };
    pen.save();
    pen.transform(
      scale,
      0,
      0,
      (this.#place[3] * regions.frame[3]) / regions.height,
      ...this.#onScreen(regions.frame.slice(0, 2)),
    );
    pen.lineCap = "square";
    if (segments.length > 0) {
      const opacities = segments.map((each) => 0.4 * (each.posterior ?? 0));
      layers.tint ??= regions.tint(TINT_RGB, opacities);
      layers.marks ??= regions.borders((number) => Boolean(segments[number]?.marked));
      layers.side ??= Math.sqrt(segments.reduce((sum, { box }) => sum + box[4], 0) / segments.length);
      const isFar = this.#photo.isMosaic && (layers.side * this.#place[2]) / this.#photo.size[0] < SMALLEST_BORDERED_PX;
      const isScored = segments[0].posterior !== undefined;
      pen.drawImage(layers.tint, 0, 0);
      if (!(isFar && isScored)) {
        regions.all ??= regions.borders((number) => number);
        stroke(regions.all, isScored ? "#fff5" : "#fffc", 0.75);
      }
      stroke(layers.marks, "#fff", isFar ? 1 : 2.5);
    }
    if (picked.size > 0) {
      layers.picked ??= regions.borders((number) => picked.has(number));
      stroke(layers.picked, "#000", 4.5);
      stroke(layers.picked, PICKED, 2.5);
    }
    pen.restore();
    for (const { number, answer } of segments.filter((each) => each.answer >= 0)) {
      badge(pen, palette, answer, ...this.#onScreen(this.#middle(number)));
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
      this.data.segments.filter((each) => each.answer >= 0).map((each) => `${this.#middle(each.number)}`),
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
    const zoom = clamp(this.#zoom * factor, 1, this.#mostZoom);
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
