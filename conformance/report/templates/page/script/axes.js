// Where things lie along one axis. A position counts from the start of the padded input.

import { run } from "./data.js";
import { range } from "./dom.js";

export const GAP = null; // stands for positions that are not drawn
const MARGIN = 3;

const dilatedSize = (axis) => (axis.size ? (axis.size - 1) * axis.base_dilation + 1 : 0);

export function locate(axis, position) {
  const place = position - axis.low;
  const end = axis.low + dilatedSize(axis) + axis.high;
  let kind = place % axis.base_dilation ? "hole" : "value";
  if (place < 0 || place >= dilatedSize(axis)) kind = "padding";
  return {
    kind,
    index: place / axis.base_dilation,
    cropped: position < 0 || position >= end,
    overhangs: axis.overhang > 0 && position >= end - axis.overhang,
  };
}

// A tap is a position that the window reads.
export const tapPosition = (axis, output, tap) => output * axis.stride + tap * axis.window_dilation;

export function isTap(axis, output, position) {
  const tap = (position - output * axis.stride) / axis.window_dilation;
  return Number.isInteger(tap) && tap >= 0 && tap < axis.window;
}

export function drawnTaps(axis) {
  if (axis.window <= run.tapsDrawn) return range(0, axis.window);
  const half = run.tapsDrawn / 2;
  return [...range(0, half), ...range(axis.window - half, axis.window)];
}

// The taps with a margin. What lies between two of them is a gap, unless it is short.
export function drawnPositions(axis, output) {
  const taps = drawnTaps(axis).map((tap) => tapPosition(axis, output, tap));
  const [first, last] = [taps[0], taps.at(-1)];
  const start = Math.min(0, axis.low);
  const end = axis.low + dilatedSize(axis) + Math.max(0, axis.high);
  const upTo = (position, n) => {
    const previous = n ? taps[n - 1] : position - 1;
    const isFar = position - previous > Math.min(MARGIN, axis.window_dilation);
    return isFar ? [GAP, position] : range(previous + 1, position + 1);
  };
  return [
    ...range(Math.max(start, first - MARGIN), first),
    ...taps.flatMap(upTo),
    ...range(last + 1, Math.min(end, last + 1 + MARGIN)),
  ];
}
