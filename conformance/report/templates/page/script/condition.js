// The language of --where, as spec/conditions.py reads it. Here a space may stand for a comma.

import { columns, measures, run } from "./data.js";

export class ConditionError extends Error {}

const SPELLINGS = new Map(Object.entries(run.spellings));
const COMPARISONS = {
  ">=": (value, bound) => value >= bound,
  "<=": (value, bound) => value <= bound,
  "==": (value, bound) => value === bound,
  ">": (value, bound) => value > bound,
  "<": (value, bound) => value < bound,
};
// `or` is also a reducer, so terms are matched in turn and not split.
const TERM = /^(not )?(\w+)(?:(?: ?% ?([1-9]\d*))? ?(>=|<=|==|>|<) ?(\d+))?( or (?=.)| |$)/;

function distance(a, b) {
  let above = Array.from({ length: b.length + 1 }, (_, n) => n);
  for (const letter of a) {
    const row = [above[0] + 1];
    for (let n = 0; n < b.length; n++) {
      row.push(Math.min(row[n] + 1, above[n + 1] + 1, above[n] + (letter === b[n] ? 0 : 1)));
    }
    above = row;
  }
  return above[b.length];
}

function unknown(what, word, known, otherwise) {
  const byDistance = [...known].sort((a, b) => distance(word, a) - distance(word, b));
  const isNear = (name) =>
    name.split("_").includes(word) || distance(word, name) <= Math.max(1, word.length / 3);
  const near = byDistance
    .filter(isNear)
    .slice(0, 3)
    .map((name) => `'${name}'`);
  const advice = near.length ? `Did you mean ${near.join(" or ")}?` : otherwise;
  return new ConditionError(`Unknown ${what} '${word}'. ${advice}`);
}

function featureTest(word) {
  if (SPELLINGS.has(word)) return columns.features.hasWord(SPELLINGS.get(word));
  if (measures.has(word)) {
    throw new ConditionError(`'${word}' is a number. Compare it, as in '${word} > 1'.`);
  }
  const otherwise = "To find a case by its name, use 'Name or message'.";
  throw unknown("feature", word, SPELLINGS.keys(), otherwise);
}

// A measure may be too large for a double to hold exactly.
function measureTest(word, divisor, comparison, bound) {
  if (!measures.has(word)) {
    const names = [...measures.keys()];
    throw unknown("measure", word, names, `Choose from ${names.join(", ")}.`);
  }
  const compared = (value) => (divisor ? BigInt(value) % BigInt(divisor) : BigInt(value));
  return measures
    .get(word)
    .where((value) => COMPARISONS[comparison](compared(value), BigInt(bound)));
}

// The clauses between two commas. Each is a list of alternatives.
function clausesOf(text) {
  const clauses = [[]];
  for (let rest = text; rest;) {
    const match = TERM.exec(rest);
    if (!match) {
      throw new ConditionError(`Cannot read '${text}'. Separate features with commas or 'or'.`);
    }
    const [whole, negation, word, divisor, comparison, bound, ending] = match;
    if (whole === "and " && clauses.length > 1) {
      throw new ConditionError(
        "'and' is a reducer. Write a comma between words that must all hold.",
      );
    }
    const test = comparison ? measureTest(word, divisor, comparison, bound) : featureTest(word);
    clauses.at(-1).push({
      text: whole.slice(0, whole.length - ending.length),
      holds: negation ? (result) => !test(result) : test,
    });
    if (ending === " ") clauses.push([]);
    rest = rest.slice(whole.length);
  }
  return clauses;
}

// Gives a test of results, and the condition as --where takes it.
export function readCondition(text) {
  const pieces = text.split(",").map((piece) => piece.toLowerCase().trim().replace(/\s+/g, " "));
  const clauses = pieces.filter(Boolean).flatMap(clausesOf);
  return {
    text: clauses.map((clause) => clause.map((term) => term.text).join(" or ")).join(", "),
    holds: (result) => clauses.every((clause) => clause.some((term) => term.holds(result))),
  };
}
