// What is drawn over and around a spectrogram: axes, segments, stretches, and the strip of the whole file.
import { NO, UNANSWERED, YES } from "../acts.js";
import { claimsOf } from "../other_species.js";
import { answerColour, badge, clock, frame, paint, penFor, tag, ticks, write } from "./drawing.js";

const NARROW_PX = 24;

/** The sides of tall, narrow boxes would hide the sound, so those get only a top and a bottom. */
function outline(pen, colour, thickness, box, dashes) {
  const [left, top, width, height] = box;
  if (width >= NARROW_PX || height < 6 * NARROW_PX) return frame(pen, colour, thickness, box, dashes);
  for (const down of [top, top + height - 3]) paint(pen, colour, 1, left, down, width, 3);
}

/** Times and frequencies as pixels within `area`, and back. */
export function scalesFor(area, [start, end], [low, high]) {
  const x = (time) => area.left + ((time - start) * area.width) / (end - start);
  const y = (hertz) => area.top + ((high - hertz) * area.height) / (high - low);
  return {
    area,
    x,
    y,
    box: ([from, to, bottom = low, top = high]) => {
      const upper = y(Math.min(top, high));
      return [x(from), upper + 1, x(to) - x(from), Math.max(0, y(Math.max(bottom, low)) - upper - 2)];
    },
    time: (across) => start + ((across - area.left) * (end - start)) / area.width,
    hertz: (down) => high - ((down - area.top) * (high - low)) / area.height,
  };
}

export function drawAxes(pen, palette, { area, x, y }, span, band, lane) {
  const floor = area.top + area.height + lane;
  const times = ticks(...span, area.width / 80, { sexagesimal: true });
  for (const time of times.values) {
    paint(pen, palette.ink, 0.6, x(time) - 0.5, floor, 1, 4);
    const align = x(time) > area.left + area.width - 20 ? "right" : "center";
    write(pen, palette, clock(time, times.digits), x(time), floor + 12, align);
  }
  const pitches = ticks(band[0] / 1000, band[1] / 1000, area.height / 36);
  for (const pitch of pitches.values) {
    paint(pen, palette.ink, 0.6, area.left - 4, y(1000 * pitch) - 0.5, 4, 1);
    const down = y(1000 * pitch);
    if (down > area.top + 20) write(pen, palette, pitch.toFixed(pitches.digits), area.left - 7, down, "right");
  }
  write(pen, palette, "kHz", area.left - 7, area.top + 6, "right");
}

export function drawSegments(pen, palette, scales, segments, selected, lane) {
  const { area } = scales;
  const floor = area.top + area.height + lane;
  if (lane) paint(pen, palette.ink, 0.06, area.left, floor - lane, area.width, lane);
  for (const segment of segments) {
    const box = scales.box(segment.box);
    const [left, top, width] = box;
    if (segment.posterior === undefined) {
      frame(pen, palette.pick, 1, box);
      continue;
    }
    const tall = (lane - 2) * segment.posterior;
    const colour = segment.marked ? palette.mark : palette.score;
    paint(pen, colour, segment.marked ? 1 : 0.6, left, floor - tall, Math.max(1, width - 1), tall);
    paint(pen, palette.ink, 0.7, left, floor - 1 - (lane - 2) * segment.probability, Math.max(1, width - 1), 1);
    if (segment.answer !== UNANSWERED) {
      const colour = answerColour(palette, segment.answer);
      outline(pen, colour, segment.answer === YES ? 2 : 1.5, box, segment.answer === YES ? [] : [2, 3]);
      badge(pen, palette, segment.answer, left + width / 2, top + 11);
    } else if (segment.marked) {
      paint(pen, palette.score, 0.07, ...box);
      outline(pen, palette.mark, 1, box);
    }
  }
  for (const segment of segments.filter((each) => selected.has(each.number))) {
    paint(pen, palette.pick, 0.1, ...scales.box(segment.box));
    outline(pen, palette.pick, 2, scales.box(segment.box), [7, 4]);
  }
}

/** Where another species' marks and yeses have frequency bounds of their own, which its lane cannot show. */
export function drawOtherBoxes(pen, palette, scales, others, [low, high]) {
  for (const species of others) {
    for (const { box } of claimsOf(species).filter(({ box }) => box[3] - box[2] < 0.9 * (high - low))) {
      const [left, top, width, height] = scales.box(box);
      if (height === 0) continue;
      frame(pen, palette.other, 1, [left, top, width, height], [2, 2]);
      tag(pen, palette, species.number, left + width / 2, Math.max(7, top - 7));
    }
  }
}

export function drawStretches(pen, palette, scales, within) {
  for (const { place, present, band = [] } of within) {
    const box = scales.box([...place, ...band]);
    const answer = present ? YES : NO;
    paint(pen, answerColour(palette, answer), 0.08, ...box);
    frame(pen, answerColour(palette, answer), 2, box);
    badge(pen, palette, answer, box[0] + box[2] / 2, box[1] + 11);
  }
}

/** The whole file: scores as bars, marks as blocks beneath them, verdicts as badges, and the part in view. */
export function drawOverview(canvas, size, palette, duration, span, { overview, within }) {
  const { pen, width, height } = penFor(canvas, size);
  const x = (time) => (time * width) / duration;
  const floor = height - 6;
  paint(pen, palette.ink, 0.06, 0, 0, width, height);
  const step = width / (overview?.posterior.length ?? 1);
  overview?.posterior.forEach((score, bin) => {
    const left = Math.round(bin * step);
    const wide = Math.max(1, Math.round((bin + 1) * step) - left);
    paint(pen, palette.score, 0.6, left, floor - score * (floor - 2), wide, score * (floor - 2));
    if (overview.marked[bin]) paint(pen, palette.mark, 1, left, floor + 1, Math.max(wide, 2), 5);
  });
  const times = ticks(0, duration, width / 110, { sexagesimal: true });
  pen.globalAlpha = 0.7;
  for (const time of times.values.filter((each) => each > 0 && x(each) < width - 24)) {
    write(pen, palette, clock(time, times.digits), x(time), 8);
  }
  pen.globalAlpha = 1;
  for (const [time, answer] of overview?.answers ?? []) badge(pen, palette, answer, x(time), height / 2);
  for (const { place, present } of within) {
    badge(pen, palette, present ? YES : NO, x((place[0] + place[1]) / 2), height / 2);
  }
  const inView = [x(span[0]), 1, Math.max(3, x(span[1]) - x(span[0])), height - 2];
  paint(pen, palette.pick, 0.1, ...inView);
  frame(pen, palette.pick, 2, inView);
}
