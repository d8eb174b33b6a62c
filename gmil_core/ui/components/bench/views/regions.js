// A photo's segments as a map of their numbers, from the server's run-length code.
// Its `frame` is the part of the photo that it covers: left, top, width and height, as shares.

export class Regions {
  constructor({ width, height, runs, frame }) {
    this.frame = frame;
    this.width = width;
    this.height = height;
    this.numbers = new Uint32Array(width * height);
    this.bytes = this.numbers.byteLength;
    let at = 0;
    for (let run = 0; run < runs.length; run += 2) {
      this.numbers.fill(runs[run], at, at + runs[run + 1]);
      at += runs[run + 1];
    }
  }

  /** At a share of the photo's width and height. */
  at(...shares) {
    const [across, down] = shares.map((share, axis) => (share - this.frame[axis]) / this.frame[2 + axis]);
    if (across < 0 || across >= 1 || down < 0 || down >= 1) return undefined;
    return this.numbers[Math.floor(down * this.height) * this.width + Math.floor(across * this.width)];
  }

  /** The lines between segments that `kind` tells apart. The photo's rim counts as kind `false`. */
  borders(kind) {
    const { width, height, numbers } = this;
    const path = new Path2D();
    const differ = (a, b) => a !== b && (a !== undefined && kind(a)) !== (b !== undefined && kind(b));
    for (let y = 0; y <= height; y += 1) {
      for (let x = 0; x <= width; x += 1) {
        const here = x < width && y < height ? numbers[y * width + x] : undefined;
        if (y < height && differ(here, x ? numbers[y * width + x - 1] : undefined)) {
          path.moveTo(x, y);
          path.lineTo(x, y + 1);
        }
        if (x < width && differ(here, y ? numbers[(y - 1) * width + x] : undefined)) {
          path.moveTo(x, y);
          path.lineTo(x + 1, y);
        }
      }
    }
    return path;
  }

  /** One colour, with each segment's own opacity. */
  tint([red, green, blue], opacities) {
    const image = new ImageData(this.width, this.height);
    const { data } = image;
    this.numbers.forEach((number, at) => {
      data[4 * at] = red;
      data[4 * at + 1] = green;
      data[4 * at + 2] = blue;
      data[4 * at + 3] = 255 * (opacities[number] ?? 0);
    });
    const canvas = new OffscreenCanvas(this.width, this.height);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  /** The segment's pixel nearest to its centre of mass, which may itself lie outside it. As shares. */
  middle(number) {
    this.middles ??= this.#middles();
    return this.middles[number];
  }

  #middles() {
    const { width, height, numbers } = this;
    const sums = [];
    numbers.forEach((number, at) => {
      sums[number] ??= { x: 0, y: 0, count: 0, nearest: Number.POSITIVE_INFINITY };
      sums[number].x += at % width;
      sums[number].y += Math.floor(at / width);
      sums[number].count += 1;
    });
    const middles = [];
    numbers.forEach((number, at) => {
      const sum = sums[number];
      const x = at % width;
      const y = Math.floor(at / width);
      const distance = (x - sum.x / sum.count) ** 2 + (y - sum.y / sum.count) ** 2;
      if (distance >= sum.nearest) return;
      sum.nearest = distance;
      const within = [(x + 0.5) / width, (y + 0.5) / height];
      middles[number] = within.map((share, axis) => this.frame[axis] + share * this.frame[2 + axis]);
    });
    return middles;
  }
}
