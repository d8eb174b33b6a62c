// The part of a mosaic that is in view, fetched as sharp as the screen can show it.
import { decodePicture } from "../line.js";
import { Regions } from "./regions.js";

// A window's edges lie on a grid of so many of its pixels, so that a small move asks for nothing new.
const GRID = 128;
const ITEM_SIDE = 512;
const ITEM_REACH = 6;

export const decodeRegions = (parcel) => new Regions(parcel);

/** Around a box of the mosaic's pixels, of which the screen shows one in `apart`. */
export function windowAround([x, y, width, height], apart) {
  const step = 2 ** Math.max(0, Math.round(Math.log2(apart)));
  const cell = GRID * step;
  const [left, top] = [x, y].map((start) => Math.max(0, Math.floor(start / cell) * cell));
  const [right, bottom] = [x + width, y + height].map((end) => Math.ceil(end / cell) * cell);
  return { box: [left, top, right - left, bottom - top], step };
}

/** What is fetched ahead for a check, before the size of its picture is known. */
export function windowOfItem({ box: [x, y, width, height] }) {
  const side = Math.max(ITEM_SIDE, ITEM_REACH * Math.max(width, height));
  return windowAround([x + (width - side) / 2, y + (height - side) / 2, side, side], side / ITEM_SIDE / 2);
}

export function covers({ box, step }, wanted) {
  const holds = (axis) =>
    box[axis] <= wanted.box[axis] && box[axis] + box[2 + axis] >= wanted.box[axis] + wanted.box[2 + axis];
  return step <= wanted.step && 2 * step >= wanted.step && holds(0) && holds(1);
}

const pictureOf = (file, window) => ({ what: "photo", file: file.name, ...window });
const regionsOf = (file, window) => ({ what: "regions", file: file.name, cut: file.cut, ...window });

export function loadWindow(bench, file, window, options) {
  const regions = file.cut && bench.line.get(regionsOf(file, window), decodeRegions, options);
  return Promise.all([bench.line.get(pictureOf(file, window), decodePicture, options), regions]);
}

/** Null until all of it has come. A part that could not be read has a `problem`. */
export function loadedWindow(bench, file, window) {
  const picture = bench.line.peek(pictureOf(file, window));
  const regions = file.cut ? bench.line.peek(regionsOf(file, window)) : {};
  return picture && regions && { ...window, picture, regions };
}
