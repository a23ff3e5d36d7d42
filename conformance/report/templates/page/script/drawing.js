// The drawing of one window. The two axes with the longest windows are drawn, and the rest sliced.

import { GAP, drawnPositions, drawnTaps, isTap, locate, tapPosition } from "./axes.js";
import { $, element, number, range } from "./dom.js";

export const NOT_STORED = "·";

function windowCell({ axes, operands }, chosen, positions) {
  if (positions.includes(GAP)) return element("td", { class: "gap" }, "⋯");
  const places = axes.map((axis, n) => locate(axis, positions[n]));
  const some = (test) => places.some(test);
  const kind = ["padding", "hole"].find((name) => some((place) => place.kind === name)) ?? "value";
  const cropped = some((place) => place.cropped);
  const tap = axes.every((axis, n) => isTap(axis, chosen.window[n], positions[n]));

  const flat = places.reduce((sum, place, n) => sum * axes[n].size + place.index, 0);
  const valueOf = ({ values, init }) => {
    if (kind === "value") return values[flat] ?? NOT_STORED;
    return some((place) => place.overhangs) ? "nothing" : init;
  };
  const [value, ...payloads] = chosen.inputs.map((n) => valueOf(operands[n]));

  const where =
    kind === "value" ? `input [${places.map((place) => place.index).join(", ")}]` : kind;
  const attributes = {
    class: ["cell", kind, cropped && "cropped", tap && "tap"].filter(Boolean).join(" "),
    title: [where, cropped && "cropped", tap && "in the window"].filter(Boolean).join(", "),
  };
  return element("td", attributes, value, ...payloads.map((text) => element("small", {}, text)));
}

// `at` has a position along each axis, of which those of the sliced axes count.
function drawSlice(inspection, chosen, drawn, at) {
  const { axes } = inspection;
  const [down, across] = drawn.length < 2 ? [undefined, drawn[0]] : drawn;
  const along = (n) => (n === undefined ? [0] : drawnPositions(axes[n], chosen.window[n]));
  const label = (n, position) => {
    const place = n !== undefined && position !== GAP && locate(axes[n], position);
    return place?.kind === "value" ? element("th", {}, place.index) : element("td");
  };
  const positionsOf = (y, x) => {
    const positions = [...at];
    if (down !== undefined) positions[down] = y;
    if (across !== undefined) positions[across] = x;
    return positions;
  };
  const columns = along(across);
  const rows = along(down).map((y) => {
    const cells = columns.map((x) => windowCell(inspection, chosen, positionsOf(y, x)));
    return element("tr", {}, label(down, y), ...cells);
  });
  const corner = drawn.length ? element("th", {}, `axis ${drawn.join(" \\ ")}`) : element("td");
  const heading = element("tr", {}, corner, ...columns.map((x) => label(across, x)));
  $("#window").replaceChildren(heading, ...rows);
}

function slicer(axis, n, output, moveTo) {
  if (axis.window === 1) {
    const { kind, index } = locate(axis, tapPosition(axis, output, 0));
    return element("span", {}, `Axis ${n}: ${kind === "value" ? `at ${index}` : kind}.`);
  }
  const input = element("input", { type: "number", min: 1, max: axis.window, value: 1 });
  input.oninput = () => {
    if (input.value && input.validity.valid) moveTo(tapPosition(axis, output, input.value - 1));
  };
  return element("label", {}, `Axis ${n}: window slice `, input, ` of ${axis.window}.`);
}

function omission(axis, n) {
  const missing = axis.window - drawnTaps(axis).length;
  const text = `Axis ${n}: the middle ${number(missing)} of ${number(axis.window)} taps are not drawn.`;
  return missing ? [element("span", {}, text)] : [];
}

export function drawWindow(inspection, chosen) {
  $("#slices").replaceChildren();
  $("#window").replaceChildren();
  if (!chosen.window) return;
  const { axes } = inspection;
  const longestFirst = (a, b) => axes[b].window - axes[a].window || axes[b].size - axes[a].size;
  const numbers = range(0, axes.length);
  const longest = numbers.toSorted(longestFirst).slice(0, 2);
  const drawn = numbers.filter((n) => longest.includes(n));
  const at = axes.map((axis, n) => tapPosition(axis, chosen.window[n], 0));
  const controls = axes.flatMap((axis, n) => {
    if (drawn.includes(n)) return omission(axis, n);
    return slicer(axis, n, chosen.window[n], (position) => {
      at[n] = position;
      drawSlice(inspection, chosen, drawn, at);
    });
  });
  $("#slices").append(...controls);
  drawSlice(inspection, chosen, drawn, at);
}

// On a narrow screen, the margin could otherwise be all that shows.
export function scrollToWindow() {
  const [frame, tap] = [$("#drawing"), $("#window .tap")];
  if (!tap) return;
  frame.scrollLeft += tap.getBoundingClientRect().left - frame.getBoundingClientRect().left - 60;
}
