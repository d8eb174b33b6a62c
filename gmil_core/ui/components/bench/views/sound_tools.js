// The row of controls under a spectrogram.
import { element } from "../../dom.js";
import { choice, namedChoice, spacer, textBox, tickBox } from "../controls.js";
import { COLOUR_NAMES } from "./colour_maps.js";

const FFT_SIZES = {
  0: "To suit the zoom",
  ...Object.fromEntries([7, 8, 9, 10, 11, 12, 13].map((n) => [2 ** n, 2 ** n])),
};
const SPEEDS = [0.1, 0.25, 0.5, 1, 1.5, 2];

/** Tiles are black on white. The filter stretches their greys, and turns them over for the dark theme. */
export function pictureFilter({ contrast, colours }, dark) {
  if (colours !== "grey") return `${contrast === 0 ? "" : contrastFilter(contrast, false)} url(#${colours})`;
  return contrastFilter(contrast, dark);
}

function contrastFilter(contrast, dark) {
  if (contrast === 0) return dark ? "invert(1)" : "none";
  const gain = 2 ** contrast;
  const spread = 1 + 2 * gain * Math.max(0, 0.09 * contrast);
  return `invert(1) brightness(${gain / spread}) contrast(${spread}) invert(${dark ? 0 : 1})`;
}

export function contrastSlider(bench, redraw) {
  const slider = element("input", "", { type: "range", min: -1, max: 2, step: 0.1, "aria-label": "Contrast" });
  slider.value = bench.preferences.contrast;
  slider.addEventListener("input", () => {
    bench.preferences.contrast = Number(slider.value);
    redraw();
  });
  return element("label", "", {}, "Contrast", slider);
}

/** `75.5`, `1:15.5` or `0:01:15`, with a point or a comma. NaN for anything else. */
function secondsIn(text) {
  const parts = /^\d+(:\d+){0,2}([.,]\d*)?\s*s?$/.test(text) ? text.replace(",", ".").split(":") : ["?"];
  return parts.reduce((sum, part) => 60 * sum + Number.parseFloat(part), 0);
}

function moreTools(view, keys) {
  const { bench } = view;
  const { preferences } = bench;
  const menu = element("details", "more", {}, element("summary", "", {}, "More"));
  const goTo = textBox("Go to a time", "Go to 1:23.5 (T)", (text) => {
    goTo.value = "";
    menu.open = false;
    const time = secondsIn(text);
    if (time <= view.file?.duration) view.goToTime(time);
    else bench.say(Number.isNaN(time) ? "Write the time as 83.5 or 1:23.5." : "The recording ends before that.");
  });
  const loop = tickBox("Loop (L)", "Play again and again", preferences.loop, (on) => bench.prefer({ loop: on }));
  const show = (change) => {
    bench.prefer(change);
    view.draw();
  };
  keys.bind("l", () => {
    loop.click();
    bench.say(preferences.loop ? "It plays in a loop." : "It plays once.");
  });
  keys.bind("t", () => {
    menu.open = true;
    goTo.focus();
  });
  const fft = namedChoice("FFT size", FFT_SIZES, preferences.fft, (size) => show({ fft: Number(size) }));
  const colours = namedChoice("Colours", COLOUR_NAMES, preferences.colours, (name) => show({ colours: name }));
  const speed = choice("Speed", SPEEDS, "×", preferences.speed, (speed) => {
    bench.prefer({ speed });
    view.replay();
  });
  menu.append(element("div", "", {}, goTo, loop, speed, fft, colours));
  return menu;
}

export function soundTools(view, keys) {
  const { bench } = view;
  const zoom = (label, key, title, run) => keys.button(label, key, run, { title, repeats: true, showsKey: false });
  const pair = (label, ...buttons) => element("span", "pair", {}, label, ...buttons);
  const prefer = (change) => {
    bench.prefer(change);
    view.replay();
  };
  const about = "Play only the frequencies that are selected, or else those in view (B)";
  const bandOnly = tickBox("Band only", about, bench.preferences.bandOnly, (on) => prefer({ bandOnly: on }));
  keys.bind("b", () => bandOnly.click());
  return [
    spacer(),
    pair(
      "Time",
      zoom("−", "-", "Zoom out in time", () => view.zoomTime(2)),
      zoom("+", "+", "Zoom in in time", () => view.zoomTime(0.5)),
    ),
    pair(
      "kHz",
      zoom("−", "[", "Zoom out in frequency", () => view.zoomBand(1.5)),
      zoom("+", "]", "Zoom in in frequency", () => view.zoomBand(1 / 1.5)),
    ),
    zoom("Reset", "0", "Reset the zoom", () => view.resetZoom()),
    contrastSlider(bench, () => view.draw()),
    bandOnly,
    moreTools(view, keys),
  ];
}
