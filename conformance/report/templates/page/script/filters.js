// The controls above the table, and what the page says about their effect.

import { columns, measures, run } from "./data.js";
import { $, addOne, countLink, counted, element, joined, number, spaced } from "./dom.js";
import { FILTERS, isFiltered } from "./selection.js";
import { change, parameter } from "./state.js";

const form = $("#filters");
const fields = [...form.querySelectorAll("[name]")];
const CHIP_NAMES = { model_layer: "Your layer", cause: "Changed by", support: "Verdict" };
const OUTCOMES = { pass: "passed", excused: "failed, excused", unexcused: "failed, not excused" };

export function setFilters(values, options = {}) {
  change({ ...values, page: "" }, { section: "results", ...options });
}

export function replaceFilters(values) {
  setFilters({ ...Object.fromEntries(FILTERS.map((name) => [name, ""])), ...values });
}

const option = (value) => element("option", { value }, value);

function showField(field) {
  const value = parameter(field.name);
  // A link from another run's page may name what this run lacks. It must not read as "any".
  const isMissing = field.options && ![...field.options].some((each) => each.value === value);
  if (isMissing) field.append(option(value));
  if (field.value !== value) field.value = value;
}

function chip(text, label, remove) {
  const button = element("button", { type: "button", class: "chip", "aria-label": label }, text);
  button.onclick = () => {
    remove();
    $("#results h2").focus({ preventScroll: true });
  };
  return button;
}

// The filters that a link has set, and that have no field.
function showChips() {
  const names = FILTERS.filter((name) => parameter(name) && !form.elements[name]);
  const chips = names.map((name) => {
    const value = run.labels[name]?.[parameter(name)] ?? parameter(name);
    const text = `${CHIP_NAMES[name] ?? name[0].toUpperCase() + name.slice(1)}: ${value}`;
    return chip(`${text} ✕`, `${text}. Remove this filter`, () => setFilters({ [name]: "" }));
  });
  if (isFiltered()) chips.push(chip("Clear filters", "Clear filters", () => replaceFilters({})));
  $("#chips").replaceChildren(...chips);
}

function showCondition({ mistake, condition }) {
  form.elements.where.ariaInvalid = Boolean(mistake);
  $("#condition").className = mistake ? "warning" : "quiet";
  const reading = condition ? ["Read as ", element("code", {}, `--where '${condition}'`)] : [];
  $("#condition").replaceChildren(...(mistake ? [mistake] : reading));
}

function hiddenByStatus(hidden) {
  // No group may overlap with what is shown, or its link would open more than its count.
  const byStanding = ["excused", "unexcused"].includes(parameter("show"));
  const groupOf = (result) =>
    (byStanding && columns.standing.of(result)) || columns.status.of(result);
  const counts = new Map();
  for (const result of hidden) addOne(counts, groupOf(result));
  const filters = Object.fromEntries(FILTERS.filter(parameter).map((n) => [n, parameter(n)]));
  const links = [...counts].map(([show, count]) =>
    countLink(count, { ...filters, show }, `${number(count)} ${OUTCOMES[show] ?? spaced(show)}`),
  );
  return joined(links, ", ");
}

// An empty table could mean that all is well, or that nothing was tried.
function others({ mistake, condition, meeting, shown, hidden }) {
  if (mistake) return [];
  if (hidden.length) {
    const opening = shown.length
      ? "Also matching, and not shown: "
      : "The cases that match had other results: ";
    return [opening, ...hiddenByStatus(hidden), "."];
  }
  if (shown.length) return [];
  if (!condition || !meeting.length) return ["This run has no such result, so that is untested."];
  const elsewhere = countLink(
    meeting.length,
    { where: condition },
    counted(meeting.length, "result"),
  );
  return ["With these other filters, that is untested. The condition alone has ", elsewhere, "."];
}

export function showFilters(selection) {
  fields.forEach(showField);
  showChips();
  showCondition(selection);
  $("#others").replaceChildren(...others(selection));
}

export function startFilters() {
  form.elements.backend.append(...run.backends.map(({ target }) => option(target)));
  form.elements.issue.append(...columns.issue.values.filter(Boolean).map(option));
  $("#words").append(
    ...[...new Set([...Object.keys(run.spellings), ...measures.keys()])].sort().map(option),
  );

  // A spell of typing is one step of the browser's history.
  let typedAt = null;
  form.oninput = ({ target }) => {
    const isTyping = target.type === "search";
    setFilters({ [target.name]: target.value }, { replace: isTyping && typedAt === location.href });
    typedAt = isTyping ? location.href : null;
  };
  form.addEventListener("focusout", () => (typedAt = null));
  form.onsubmit = (event) => event.preventDefault();

  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input, select")) {
      event.preventDefault();
      form.elements.where.focus();
    }
  });
}
