// The grid of features by backend.

import { columns, everyResult, run } from "./data.js";
import { $, badge, countLink, element, joined, number, spaced } from "./dom.js";

// By the value of the `show` filter, from the worst to the best.
const OUTCOMES = {
  unexcused: { mark: "✕", tone: "bad", name: "failed, not excused" },
  excused: { mark: "!", tone: "known", name: "failed, excused" },
  divergent: { mark: "≈", tone: "divergent", name: "divergent" },
  pass: { mark: "✓", tone: "pass", name: "pass" },
  unsupported: { mark: "∅", tone: "unsupported", name: "unsupported" },
};
const features = Object.values(run.featureGroups).flat();

// By target and outcome, a count for each of `features`.
function tally() {
  const places = new Map(features.map((feature, place) => [feature, place]));
  const placesIn = columns.features.values.map((words) =>
    words
      .split(" ")
      .map((word) => places.get(word))
      .filter((place) => place !== undefined),
  );
  const zeros = () =>
    Object.fromEntries(
      Object.keys(OUTCOMES).map((name) => [name, new Uint32Array(features.length)]),
    );
  const counts = new Map(columns.backend.values.map((target) => [target, zeros()]));
  for (const result of everyResult) {
    const outcome = columns.standing.of(result) || columns.status.of(result);
    const byFeature = counts.get(columns.backend.of(result))[outcome];
    for (const place of placesIn[columns.features.placeOf(result)]) byFeature[place] += 1;
  }
  return (target, outcome, feature) => counts.get(target)?.[outcome][places.get(feature)] ?? 0;
}

function gridCell(countOf, backend, feature) {
  const seen = Object.keys(OUTCOMES).filter((show) => countOf(backend, show, feature));
  if (!seen.length) return element("td", { class: "untested" }, "untested");
  const links = seen.map((show) => {
    const [count, { mark, name }] = [countOf(backend, show, feature), OUTCOMES[show]];
    const label = `${number(count)} ${name}`;
    const attributes = { title: label, "aria-label": label };
    return countLink(count, { backend, where: feature, show }, mark + number(count), attributes);
  });
  return element("td", { class: OUTCOMES[seen[0]].tone }, ...joined(links, " "));
}

export function showFeatures() {
  const countOf = tally();
  const targets = run.backends.map(({ target }) => target);
  const featureRow = (feature) => {
    const cells = targets.map((target) => gridCell(countOf, target, feature));
    return element("tr", {}, element("th", { scope: "row" }, spaced(feature)), ...cells);
  };
  const groups = Object.entries(run.featureGroups).map(([name, members]) => {
    const heading = element("th", { scope: "rowgroup", colspan: targets.length + 1 }, name);
    return element("tbody", {}, element("tr", {}, heading), ...members.map(featureRow));
  });
  const headings = ["Cases with", ...targets].map((name) => element("th", {}, name));
  $("#grid").append(element("thead", {}, element("tr", {}, ...headings)), ...groups);

  const legend = Object.values(OUTCOMES).map(({ mark, tone, name }) =>
    badge(tone, `${mark} ${name}`),
  );
  $("#grid-legend").append(...joined([...legend, badge("untested")], " "));
}
