// Colours for a spectrogram. Tiles are black on white, and a filter maps their greys.

const SVG = "http://www.w3.org/2000/svg";
// From the loudest to the quietest.
const MAPS = {
  heat: ["#fffbd0", "#ffa040", "#d03060", "#501080", "#000008"],
  sea: ["#ffee40", "#60cc60", "#20908c", "#385088", "#300848"],
};
export const COLOUR_NAMES = { grey: "Grey", heat: "Heat", sea: "Sea" };

function node(tag, attributes, ...children) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function colourMaps() {
  const filters = Object.entries(MAPS).map(([id, colours]) => {
    const channels = [..."RGB"].map((name, at) => {
      const levels = colours.map((colour) => Number.parseInt(colour.slice(1 + 2 * at, 3 + 2 * at), 16) / 255);
      return node(`feFunc${name}`, { type: "table", tableValues: levels.join(" ") });
    });
    return node("filter", { id, "color-interpolation-filters": "sRGB" }, node("feComponentTransfer", {}, ...channels));
  });
  return node("svg", { width: 0, height: 0, style: "position: absolute", "aria-hidden": true }, ...filters);
}
