// The spectrogram of what is in view, from tiles that the server draws.

import { decodePicture } from "../line.js";
import { penFor } from "./drawing.js";

const TILE_COLUMNS = 512;
const TILES_KEPT = 40;

export class Tiles {
  #line;
  #onLoad;
  #file = null;
  #held = [];
  #wanted = new Set();

  constructor(line, onLoad) {
    this.#line = line;
    this.#onLoad = onLoad;
  }

  /** `card` is a picture in hand, which serves until the view moves. */
  open(file, card) {
    this.#file = file;
    this.#held = card?.image ? [card] : [];
    this.#wanted = new Set();
  }

  /** Tiles last a power of two seconds, so that a pan reuses them. */
  static requests(file, [start, end], band, width, fft) {
    const length = 2 ** Math.round(Math.log2(((end - start) * TILE_COLUMNS) / Math.max(width, TILE_COLUMNS)));
    const first = Math.floor(start / length + 1e-9);
    return Array.from({ length: Math.ceil(end / length - 1e-9) - first }, (_, step) => {
      const span = [(first + step) * length, (first + step + 1) * length];
      return { what: "tile", file: file.name, span, band: band.map(Math.round), fft };
    });
  }

  /** Returns whether all is there, and any problem. Tiles of another zoom stand in meanwhile. */
  draw(canvas, size, span, band, { fetching, readingAhead, fft }) {
    const { pen, width, height } = penFor(canvas, size);
    const requests = fetching ? Tiles.requests(this.#file, span, band, width, fft) : [];
    const ahead = [span[1], Math.min(2 * span[1] - span[0], this.#file.duration)];
    const next = readingAhead ? Tiles.requests(this.#file, [ahead[0], 2 * span[1] - span[0]], band, width, fft) : [];
    this.#fetch([...requests, ...next.filter((request) => request.span[0] < ahead[1])]);
    const tiles = requests.map((request) => this.#line.peek(request));
    const fresh = tiles.filter((tile) => tile?.image);
    this.#held = [...this.#held.filter((tile) => !fresh.includes(tile)), ...fresh].slice(-TILES_KEPT);

    const x = (time) => Math.round(((time - span[0]) * width) / (span[1] - span[0]));
    const y = (hertz) => ((band[1] - hertz) * height) / (band[1] - band[0]);
    // White is silence, so what has not come yet must look otherwise.
    pen.fillStyle = "#9aa5b1";
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = "#fff";
    pen.font = "16px sans-serif";
    if (!tiles.every(Boolean)) pen.fillText("Loading…", width / 2 - 36, height / 2);
    else pen.fillRect(0, 0, width, height);
    for (const tile of this.#held) {
      const [left, right] = tile.span.map(x);
      const [bottom, top] = tile.band.map(y);
      if (right > 0 && left < width) pen.drawImage(tile.image, left, top, right - left, bottom - top);
    }
    return { complete: tiles.every(Boolean), problem: tiles.find((tile) => tile?.problem)?.problem };
  }

  #fetch(requests) {
    const earlier = this.#wanted;
    this.#wanted = new Set(requests.map((request) => JSON.stringify(request)));
    for (const request of requests) {
      const key = JSON.stringify(request);
      if (earlier.has(key) || this.#line.peek(request)) continue;
      const needed = () => this.#wanted.has(key);
      this.#line.get(request, decodePicture, { needed }).then(() => needed() && this.#onLoad());
    }
  }
}
