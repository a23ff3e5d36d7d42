// Which results the URL's filters select.

import { ConditionError, readCondition } from "./condition.js";
import { columns, everyResult } from "./data.js";
import { parameter } from "./state.js";

function containing(text) {
  const contains = (value) => value.toLowerCase().includes(text.trim().toLowerCase());
  const tests = [columns.case, columns.what, columns.issue].map((column) => column.where(contains));
  return (result) => tests.some((test) => test(result));
}

const TESTS = {
  q: containing,
  backend: (target) => columns.backend.is(target),
  issue: (rule) => columns.issue.is(rule),
  layer: (kind) => columns.layer.is(kind),
  type: (name) => columns.type.is(name),
  support: (verdict) => columns.support.is(verdict),
  reason: (text) => columns.what.is(text),
  change: (transition) => columns.change.is(transition),
  cause: (id) => columns.cause.is(id),
  finding: (id) => columns.finding.hasWord(id),
  model_layer: (number) => columns.model_layer.hasWord(number),
};
export const FILTERS = ["where", "show", ...Object.keys(TESTS)];

export const isFiltered = () => FILTERS.some(parameter);

function showing(word) {
  if (!word) return columns.status.where((status) => !["pass", "unsupported"].includes(status));
  if (word === "all") return () => true;
  if (word === "failed") return columns.standing.where(Boolean);
  if (word === "excused" || word === "unexcused") return columns.standing.is(word);
  return columns.status.is(word);
}

// `shown` pass every filter, and `hidden` every one but `show`. `meeting` meet the condition.
export function select() {
  let condition;
  try {
    condition = readCondition(parameter("where"));
  } catch (error) {
    if (!(error instanceof ConditionError)) throw error;
    return { mistake: error.message, meeting: [], shown: [], hidden: [] };
  }
  const tests = Object.entries(TESTS)
    .filter(([name]) => parameter(name))
    .map(([name, testFor]) => testFor(parameter(name)));
  const meeting = everyResult.filter(condition.holds);
  const matching = meeting.filter((result) => tests.every((test) => test(result)));
  const isShown = showing(parameter("show"));
  return {
    condition: condition.text,
    meeting,
    shown: matching.filter(isShown),
    hidden: matching.filter((result) => !isShown(result)),
  };
}
