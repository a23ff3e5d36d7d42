// The run, as report/page/results.py packs it. A result is a number, which each column looks up.

import { $, range } from "./dom.js";

const letters = atob($("#data").textContent);
const packed = new Uint8Array(letters.length); // Uint8Array.from would take a second for 100,000 rows
for (let at = 0; at < letters.length; at++) packed[at] = letters.charCodeAt(at);
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
export const run = await new Response(unpacked).json();

export const everyResult = range(0, run.results.case.places.length);

class Column {
  // `values` are distinct and sorted, and `placeOf` gives a result's place among them.
  constructor(values, placeOf) {
    this.values = values;
    this.placeOf = placeOf;
  }

  of(result) {
    return this.values[this.placeOf(result)];
  }

  // A test of results, which looks at each distinct value only once.
  where(test) {
    const passes = this.values.map((value) => test(value));
    return (result) => passes[this.placeOf(result)];
  }

  is(wanted) {
    return this.where((value) => value === wanted);
  }

  hasWord(word) {
    return this.where((words) => ` ${words} `.includes(` ${word} `));
  }
}

function columnsOf(stored, entryOf) {
  const columnOf = ({ values, places }) => new Column(values, (result) => places[entryOf(result)]);
  return Object.fromEntries(Object.entries(stored).map(([name, each]) => [name, columnOf(each)]));
}

const caseOf = (result) => run.results.case.places[result];
export const columns = {
  ...columnsOf(run.results, (result) => result),
  ...columnsOf(run.cases, caseOf),
};
const measuresOf = (result) => run.measures.entries[caseOf(result)];
export const measures = new Map(Object.entries(columnsOf(run.measures.columns, measuresOf)));
