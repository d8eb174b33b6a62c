// What every picture shares: colours, axes, the signs for verdicts, and dragging.
import { NO, UNANSWERED, YES } from "../acts.js";

const DRAG_PX = 4;
const BADGE_PX = 7;
// From the Okabe-Ito palette. Shape tells them apart too: only what a person said has a round badge.
const LIGHT = { mark: "#D55E00", score: "#E69F00", yes: "#007A59", no: "#4A5361", unsure: "#A8508A", pick: "#0072B2" };
const DARK = { mark: "#FF9440", score: "#E69F00", yes: "#2FD0A2", no: "#B4BCC8", unsure: "#E29BC4", pick: "#56B4E9" };

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export function paletteOf(node) {
  const { color, fontFamily } = getComputedStyle(node);
  const dark = Number(color.match(/[\d.]+/g)?.[1]) > 128;
  const greys = { ink: color, paper: dark ? "#000" : "#fff", other: dark ? "#D5D9E0" : "#3B4250" };
  return { ...(dark ? DARK : LIGHT), ...greys, dark, font: `12px ${fontFamily}` };
}

/** A cleared canvas, measured in CSS pixels. */
export function penFor(canvas, { width, height }) {
  const scale = window.devicePixelRatio;
  if (canvas.width !== Math.round(width * scale)) canvas.width = Math.round(width * scale);
  if (canvas.height !== Math.round(height * scale)) canvas.height = Math.round(height * scale);
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  return { pen, width, height };
}

export function ticks(first, last, most, { sexagesimal = false } = {}) {
  const least = (last - first) / Math.max(most, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const decimal = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= least);
  const onClock = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600].find((each) => each >= least);
  const step = (sexagesimal && least > 10 && onClock) || decimal;
  const start = Math.ceil(first / step - 1e-9);
  const values = Array.from({ length: Math.floor(last / step + 1e-9) - start + 1 }, (_, at) => (start + at) * step);
  return { values, digits: Math.max(0, -Math.floor(Math.log10(step) + 1e-9)) };
}

export function clock(seconds, digits) {
  const rounded = Number(seconds.toFixed(digits));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded - 60 * minutes).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  const hours = Math.floor(minutes / 60);
  return hours ? `${hours}:${String(minutes % 60).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function paint(pen, colour, alpha, ...box) {
  pen.globalAlpha = alpha;
  pen.fillStyle = colour;
  pen.fillRect(...box);
  pen.globalAlpha = 1;
}

export function frame(pen, colour, width, box, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.strokeRect(...box);
  pen.setLineDash([]);
}

export function write(pen, palette, text, x, y, align = "center") {
  pen.font = palette.font;
  pen.fillStyle = palette.ink;
  pen.textAlign = align;
  pen.textBaseline = "middle";
  pen.fillText(text, x, y);
}

/** Another species' number on a square. */
export function tag(pen, palette, number, x, y) {
  const width = number > 9 ? 16 : 11;
  paint(pen, palette.other, 1, x - width / 2, y - 6, width, 12);
  write(pen, { ...palette, ink: palette.paper }, number, x, y + 0.5);
}

export const answerColour = (palette, answer) => ({ [YES]: palette.yes, [NO]: palette.no })[answer] ?? palette.unsure;

/** A tick, a cross or a question mark on a disc. */
export function badge(pen, palette, answer, x, y) {
  if (answer === UNANSWERED) return;
  const signs = { [YES]: "M-3.5 0L-1 3L3.5-3", [NO]: "M-3-3L3 3M3-3L-3 3" };
  pen.save();
  pen.translate(x, y);
  pen.beginPath();
  pen.arc(0, 0, BADGE_PX, 0, 2 * Math.PI);
  pen.fillStyle = answerColour(palette, answer);
  pen.fill();
  pen.strokeStyle = palette.paper;
  pen.lineWidth = 1;
  pen.stroke();
  pen.lineWidth = 1.8;
  pen.lineCap = "round";
  pen.stroke(new Path2D(signs[answer] ?? "M-2.3-2A2.3 2.3 0 1 1 0 .3V1.3M0 4v.1"));
  pen.restore();
}

export function pointIn(node, event) {
  const { left, top } = node.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** `begin(start, event)` returns what to do on `move(point)`, and at the `end(point, dragged, event)`. */
export function onDrag(node, begin) {
  node.addEventListener("pointerdown", (down) => {
    const start = pointIn(node, down);
    const gesture = begin(start, down);
    if (!gesture) return;
    const over = new AbortController();
    const listen = (name, react) => node.addEventListener(name, react, { signal: over.signal });
    let dragged = false;
    node.setPointerCapture(down.pointerId);
    listen("pointermove", (event) => {
      const point = pointIn(node, event);
      dragged ||= Math.hypot(point.x - start.x, point.y - start.y) > DRAG_PX;
      if (dragged) gesture.move(point);
    });
    listen("pointerup", (event) => gesture.end?.(pointIn(node, event), dragged, event));
    listen("lostpointercapture", () => over.abort());
  });
}

/** A range made `factor` times as long around `centre`, within its limits. */
export function zoomed([from, to], factor, centre, { shortest, longest, end }) {
  const length = clamp((to - from) * factor, Math.min(shortest, end), Math.min(longest, end));
  const start = clamp(centre - ((centre - from) * length) / (to - from), 0, end - length);
  return [start, start + length];
}

export const wheelFactor = (event) => 2 ** (clamp(event.deltaY || event.deltaX, -120, 120) / 240);
