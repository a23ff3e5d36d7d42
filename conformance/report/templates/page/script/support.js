// The support matrix of one backend: kinds of layer by element type.

import { columns, everyResult, run } from "./data.js";
import { $, addOne, badge, countLink, counted, element, joined, number } from "./dom.js";
import { change, parameter, watch } from "./state.js";

// From the worst to the best.
const VERDICTS = {
  wrong: { mark: "✕", name: "wrong", meaning: "Wrong on ordinary values" },
  fails: { mark: "!", name: "fails", meaning: "An error, a crash or a timeout" },
  special: { mark: "◐", name: "special only", meaning: "Wrong only on NaN, an infinity or -0" },
  divergent: { mark: "≈", name: "diverges", meaning: "Differs in an accepted way" },
  right: { mark: "✓", name: "right", meaning: "Right on every case that it took" },
  verified: { mark: "○", name: "verified", meaning: "A verifier accepted it, and nothing ran" },
  unsupported: {
    mark: "∅",
    name: "unsupported",
    meaning: "It took none; see the note below",
  },
};
const ALWAYS_LISTED = ["max pool", "mean pool"];

const kinds = run.layerKinds.filter(
  (kind) => ALWAYS_LISTED.includes(kind) || columns.layer.values.includes(kind),
);
const types = [...run.types, "mixed"].filter((type) => columns.type.values.includes(type));
const hasNan = columns.features.hasWord("nan");

class Tally {
  cells = new Map();
  reasons = new Map(); // why a case was unsupported, and how often
  notes = []; // the reasons that some cell points to

  constructor(target) {
    for (const result of everyResult.filter(columns.backend.is(target))) {
      const cell = this.cell(columns.layer.of(result), columns.type.of(result));
      const verdict = columns.support.of(result);
      addOne(cell.verdicts, verdict);
      if (verdict === "unsupported") {
        addOne(cell.reasons, columns.what.of(result));
        addOne(this.reasons, columns.what.of(result));
      } else if (hasNan(result)) {
        cell.triedNan = true;
      }
    }
  }

  cell(layer, type) {
    const key = `${layer}/${type}`;
    if (!this.cells.has(key)) {
      this.cells.set(key, { verdicts: new Map(), reasons: new Map(), triedNan: false });
    }
    return this.cells.get(key);
  }

  noteNumber(reason) {
    if (!this.notes.includes(reason)) this.notes.push(reason);
    return this.notes.indexOf(reason) + 1;
  }
}

function matrixCell(tally, backend, layer, type) {
  const { verdicts, reasons, triedNan } = tally.cell(layer, type);
  const seen = Object.keys(VERDICTS).filter((verdict) => verdicts.has(verdict));
  if (!seen.length) return element("td", { class: "untested" }, "untested");
  const links = seen.map((support) => {
    const [count, { mark, name }] = [verdicts.get(support), VERDICTS[support]];
    const label = `${number(count)} ${name}`;
    const attributes = { title: label, "aria-label": label };
    return countLink(count, { backend, layer, type, support }, mark + number(count), attributes);
  });
  const heading = element("b", {}, VERDICTS[seen[0]].name);
  if (["right", "divergent"].includes(seen[0]) && run.typesWithNan.includes(type) && !triedNan) {
    heading.title = "No case had NaN";
    heading.append("*");
  }
  if (seen[0] === "unsupported") {
    const [[reason]] = [...reasons].sort((a, b) => b[1] - a[1]);
    heading.title = reason;
    heading.append(element("sup", {}, tally.noteNumber(reason)));
  }
  return element("td", { class: seen[0] }, heading, ...joined(links, " "));
}

function showReasons(tally, backend) {
  const notes = tally.notes.map((reason) => {
    const count = tally.reasons.get(reason);
    const filters = { backend, show: "unsupported", reason };
    const link = reason ? [" (", countLink(count, filters, counted(count, "result")), ")"] : [];
    return element("li", {}, reason || "It gave no reason", ...link);
  });
  $("#support-reasons").replaceChildren(...notes);
}

function warning({ target, version, finished, quantizes }) {
  if (version === null) return `${target} did not start, so nothing was tested on it.`;
  const sentences = [
    !finished && `${target} did not finish. A cell may lack cases that would have failed.`,
    quantizes && `${target} converts float layers to int8, so a float column answers for int8.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

function showMatrix() {
  const backend =
    run.backends.find(({ target }) => target === parameter("matrix")) ?? run.backends[0];
  const tally = new Tally(backend.target);
  const headings = ["Layer", ...types].map((name) => element("th", {}, name));
  const rows = kinds.map((kind) => {
    const cells = types.map((type) => matrixCell(tally, backend.target, kind, type));
    return element("tr", {}, element("th", { scope: "row" }, kind), ...cells);
  });
  $("#matrix").replaceChildren(
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...rows),
  );
  $("#support-backend").value = backend.target;
  $("#support-warning").textContent = warning(backend);
  showReasons(tally, backend.target);
}

function showLegend() {
  const entry = (tone, text, meaning) =>
    element("div", {}, element("dt", {}, badge(tone, text)), element("dd", {}, meaning));
  const entries = Object.entries(VERDICTS)
    .filter(([verdict]) => verdict !== "verified" || columns.support.values.includes(verdict))
    .map(([verdict, { mark, name, meaning }]) => entry(verdict, `${mark} ${name}`, meaning));
  $("#support-legend").append(
    ...entries,
    entry("untested", "untested", "The run has no such result"),
    entry("untested", "*", "No case in the cell had NaN"),
  );

  const missing = run.types.filter((type) => !types.includes(type));
  const untested = missing.length ? `, and so are ${missing.join(", ")}` : "";
  $("#support-untested").textContent = `A kind of layer that is not listed is untested${untested}.`;
}

export function startSupport() {
  const chooser = $("#support-backend");
  for (const { target, version } of run.backends) {
    const release = version && !target.includes(version) ? ` ${version}` : "";
    chooser.append(element("option", { value: target }, target + release));
  }
  chooser.oninput = () => change({ matrix: chooser.value }, { section: "support" });
  showLegend();
  watch(["matrix"], showMatrix);
}
