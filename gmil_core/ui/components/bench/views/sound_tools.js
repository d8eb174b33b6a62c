// The row of controls under a spectrogram.
import { element } from "../../dom.js";
import { choice, spacer, tickBox } from "../controls.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 1.5, 2];

/** Tiles are black on white. The filter stretches their greys, and turns them over for the dark theme. */
export function contrastFilter(contrast, dark) {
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
    choice("Speed", SPEEDS, "×", bench.preferences.speed, (speed) => prefer({ speed })),
    bandOnly,
  ];
}
