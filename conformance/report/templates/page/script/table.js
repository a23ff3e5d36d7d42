// The table of results: its rows, their order and its pages.

import { columns, run } from "./data.js";
import { $, badge, counted, element, number } from "./dom.js";
import { showFilters } from "./filters.js";
import { FILTERS, select } from "./selection.js";
import { change, parameter, watch } from "./state.js";

const PAGE_SIZE = 50;
const sortButtons = [...document.querySelectorAll("[data-sort]")];

function sorted(results) {
  const name = parameter("sort");
  if (!sortButtons.some((button) => button.dataset.sort === name)) return results;
  const { placeOf } = columns[name];
  const direction = parameter("descending") ? -1 : 1;
  return results.toSorted((a, b) => direction * (placeOf(a) - placeOf(b)));
}

function inspectButton(name, target) {
  const key = `case:${name}`;
  if (!Object.hasOwn(run.inspections[key]?.views ?? {}, target)) return [];
  return [element("button", { type: "button", "data-inspect": key, "data-on": target }, "Inspect")];
}

function remarks(result) {
  const [before, standing] = [columns.before.of(result), columns.standing.of(result)];
  const texts = [
    standing === "excused" && "excused",
    before && (columns.change.of(result) === "added" ? "added" : `was ${before}`),
  ];
  return texts.filter(Boolean).map((text) => element("small", {}, text));
}

function tableRow(result) {
  const [name, target] = [columns.case.of(result), columns.backend.of(result)];
  const cells = {
    case: [element("code", {}, name)],
    backend: [target],
    status: [badge(columns.status.of(result)), ...remarks(result)],
    issue: [columns.issue.of(result)],
    op: [columns.op.of(result)],
    what: [...inspectButton(name, target), columns.what.of(result)],
  };
  const cell = ([column, content]) => element("td", { class: column }, ...content);
  return element("tr", {}, ...Object.entries(cells).map(cell));
}

// The pager sticks to the top of the screen, so it stays under the pointer as the page turns.
function turnTo(page) {
  const { top } = $("#pages").getBoundingClientRect();
  if (top < 0) scrollBy(0, top);
  change({ page: page > 1 ? page : "" }, { section: "results" });
}

function showPage(results, mistake) {
  const pages = Math.max(1, Math.ceil(results.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(parameter("page")) || 1));
  const first = (page - 1) * PAGE_SIZE;
  const shown = results.slice(first, first + PAGE_SIZE);
  $("#rows tbody").replaceChildren(...shown.map(tableRow));
  $("#rows").hidden = !shown.length;
  const whyNone = mistake ? "Mend the condition to see rows." : "No rows match.";
  $("#count").textContent = shown.length
    ? `${number(first + 1)} to ${number(first + shown.length)} of ${counted(results.length, "row")}`
    : whyNone;
  for (const [button, target] of [
    [$("#previous"), page - 1],
    [$("#next"), page + 1],
  ]) {
    const exists = target >= 1 && target <= pages;
    button.ariaDisabled = !exists; // a disabled button would lose the focus
    button.onclick = exists ? () => turnTo(target) : null;
  }
}

function showOrder() {
  const direction = parameter("descending") ? "descending" : "ascending";
  for (const button of sortButtons) {
    button.parentNode.ariaSort = button.dataset.sort === parameter("sort") ? direction : "none";
  }
}

export function startTable() {
  for (const button of sortButtons) {
    const { sort } = button.dataset;
    button.onclick = () => {
      const descending = parameter("sort") === sort && !parameter("descending");
      change({ sort, descending, page: "" }, { section: "results" });
    };
  }
  let selection;
  watch(FILTERS, () => {
    selection = select();
    showFilters(selection);
  });
  watch([...FILTERS, "sort", "descending", "page"], () => {
    showOrder();
    showPage(sorted(selection.shown), selection.mistake);
  });
}
