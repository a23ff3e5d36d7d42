// The dialog that shows how one backend got one case wrong.

import { run } from "./data.js";
import { $, badge, element, spaced } from "./dom.js";
import { NOT_STORED, drawWindow, scrollToWindow } from "./drawing.js";
import { change, parameter, watch } from "./state.js";

const dialog = $("#inspector");

function geometry({ about, axes, operands }) {
  const list = (name) => `[${axes.map((axis) => axis[name]).join(", ")}]`;
  const isUsed = (name) => axes.some((axis) => axis[name] > 1);
  const attributes = ["window", ...["stride", "base_dilation", "window_dilation"].filter(isUsed)];
  const edges = axes.map((axis) => [axis.low, axis.high]);
  const pieces = [
    operands.map((operand) => operand.about).join(", "),
    `shape ${list("size")}`,
    ...attributes.map((name) => `${spaced(name)} ${list(name)}`),
    edges.flat().some(Boolean) && `padding ${JSON.stringify(edges)}`,
    about,
  ];
  return pieces.filter(Boolean).join(" · ");
}

function notes({ operands }, chosen) {
  const inits = chosen.inputs.map((n) => operands[n].init);
  const isDrawn = (selector) => $(`#window ${selector}`) !== null;
  const cells = [...document.querySelectorAll("#window .cell")];
  const sentences = [
    chosen.inputs.length > 1 && "A cell has its key, and its payload below.",
    isDrawn(":is(.padding, .hole)") && `Padding and holes hold ${inits.join(" and ")}.`,
    cells.some((cell) => cell.textContent.startsWith(NOT_STORED)) &&
      `The page does not hold the values shown as ${NOT_STORED}.`,
    chosen.note,
  ];
  return sentences.filter(Boolean).join(" ");
}

function showAnswers(chosen, target) {
  const line = (name, value, verdict) => {
    const cells = [element("td", {}, element("code", {}, value)), element("td", {}, verdict)];
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  };
  const inOrder = chosen.answers.toSorted(([a], [b]) => (b === target) - (a === target));
  const answers = inOrder.map(([backend, value, verdict]) => line(backend, value, badge(verdict)));
  $("#answers").replaceChildren(line("The spec allows", chosen.allowed, ""), ...answers);
}

function showView(name, inspection, target) {
  const view = inspection.views[target];
  $("#inspected").textContent = name;
  $("#geometry").textContent = geometry(inspection);
  $("#extent").replaceChildren(element("strong", {}, `${target}: `), view.extent);
  const buttons = view.elements.map((place) => {
    const chosen = inspection.elements[place];
    const button = element("button", { type: "button" }, chosen.label);
    button.onclick = () => {
      for (const each of buttons) each.ariaPressed = each === button;
      showAnswers(chosen, target);
      drawWindow(inspection, chosen);
      scrollToWindow();
      const showNotes = () => ($("#holds").textContent = notes(inspection, chosen));
      $("#slices").oninput = showNotes;
      showNotes();
    };
    return button;
  });
  $("#elements").replaceChildren("Output element", ...buttons);
  dialog.showModal();
  buttons[0].click();
}

function showInspector() {
  const [key, target] = [parameter("inspect"), parameter("on")];
  const inspection = Object.hasOwn(run.inspections, key) ? run.inspections[key] : null;
  if (inspection && Object.hasOwn(inspection.views, target)) {
    showView(key.slice(key.indexOf(":") + 1), inspection, target);
  } else {
    dialog.close();
  }
}

export function startInspector() {
  document.addEventListener("click", ({ target }) => {
    const { inspect, on } = target.dataset;
    if (!inspect) return;
    change({ inspect, on }, { section: target.closest("details, section").id });
    if (!dialog.open) showInspector(); // the URL had not yet caught up with its closing
  });
  dialog.onclose = () => {
    if (!dialog.open) change({ inspect: "", on: "" });
  };
  watch(["inspect", "on"], showInspector);
}
