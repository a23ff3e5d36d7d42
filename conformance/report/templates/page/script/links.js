// Following a count to its rows, and arriving where a link points.

import { $ } from "./dom.js";
import { replaceFilters } from "./filters.js";
import { isFiltered } from "./selection.js";

function goTo(section) {
  if (section?.matches("details")) section.open = true;
  section?.scrollIntoView();
}

const linkedSection = () => document.getElementById(location.hash.slice(1));

export function startLinks() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-count]");
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || opensElsewhere) return;
    event.preventDefault();
    replaceFilters(Object.fromEntries(new URLSearchParams(link.search)));
    goTo($("#results"));
    $("#results h2").focus({ preventScroll: true });
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a.cause");
    if (link) document.getElementById(link.hash.slice(1)).open = true;
  });
  // The browser looked for the section before the script had drawn the tables above it.
  goTo(linkedSection() ?? (isFiltered() ? $("#results") : null));
}
