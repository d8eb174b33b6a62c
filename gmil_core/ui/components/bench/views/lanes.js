// The other species under a picture, each in a named lane, and their names beside a photo.
import { badge, paint, tag, write } from "./drawing.js";

export const LANE_PX = 13;
export const NAMES_PX = 136;
const MOST_LANES = 9;

const hasAny = (species) => species.marks?.length > 0 || species.verdicts?.length > 0;

/** Always as many, so that the picture keeps its size. Of many species, those in the file go first. */
export function lanesFor(others) {
  if (others.length <= MOST_LANES) return others;
  const chosen = others.toSorted((a, b) => hasAny(b) - hasAny(a)).slice(0, MOST_LANES);
  return others.filter((each) => chosen.includes(each));
}

function writeName(pen, palette, species, left, middle, room) {
  pen.font = palette.font;
  let { name } = species;
  while (name.length > 2 && pen.measureText(name).width > room - 20) name = `${name.slice(0, -2)}…`;
  pen.globalAlpha = hasAny(species) ? 1 : 0.55;
  write(pen, palette, name, left + 19, middle + 0.5, "left");
  pen.globalAlpha = 1;
  tag(pen, palette, species.number, left + 8, middle);
}

/** `across(place)` gives a mark's or a verdict's left and right. */
export function drawLanes(pen, palette, lanes, { left, top, width }, across) {
  const middleOf = (at) => top + (at + 0.5) * LANE_PX;
  lanes.forEach((species, at) => {
    paint(pen, palette.ink, at % 2 ? 0.07 : 0.02, 0, top + at * LANE_PX, left + width, LANE_PX);
    writeName(pen, palette, species, 0, middleOf(at), left);
  });
  pen.save();
  pen.clip(new Path2D(`M${left} 0h${width}V${middleOf(lanes.length)}H${left}z`));
  lanes.forEach((species, at) => {
    for (const [from, to] of (species.marks ?? []).map(across)) {
      paint(pen, palette.other, 0.85, from, middleOf(at) - 4, Math.max(2, to - from - 1), 8);
    }
    for (const verdict of species.verdicts ?? []) {
      const [from, to] = across(verdict);
      paint(pen, palette.other, 0.85, from, middleOf(at) - 1, to - from - 1, 2);
      badge(pen, palette, verdict.answer, (from + to) / 2, middleOf(at));
    }
  });
  pen.restore();
}

/** Whose the numbers on a photo are. */
export function drawNames(pen, palette, others) {
  const listed = others.length > MOST_LANES ? others.filter(hasAny) : others;
  const step = LANE_PX + 4;
  if (listed.length > 0) paint(pen, palette.paper, 0.85, 0, 0, NAMES_PX + 20, listed.length * step + 4);
  for (const [at, species] of listed.entries())
    writeName(pen, palette, species, 2, (at + 0.5) * step + 2, NAMES_PX + 16);
}
