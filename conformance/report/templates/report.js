const PAGE_SIZE = 50;
const $ = (selector) => document.querySelector(selector);
const range = (start, stop) => Array.from({ length: Math.max(0, stop - start) }, (_, n) => start + n);

// Children are appended as nodes or as text, never parsed as HTML.
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const badge = (status) => element("span", { class: `badge ${status}` }, status.replace("_", " "));

const packed = Uint8Array.from(atob($("#data").textContent), (letter) => letter.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
const { table, inspections } = await new Response(unpacked).json();

// The mismatch table. Its state lives in the URL's query.

let state = new URLSearchParams(location.search);
const cell = (column, row) => table[column].values[table[column].rows[row]];

function update(changes) {
  for (const [key, value] of Object.entries(changes)) value ? state.set(key, value) : state.delete(key);
  history.replaceState(null, "", `?${state}${location.hash}`);
}

function where(column, test) {
  const passes = table[column].values.map(test);
  return (row) => passes[table[column].rows[row]];
}

function matchingRows() {
  const tests = [];
  const [backend, status, issue, feature] = ["backend", "status", "issue", "feature"].map((key) => state.get(key));
  if (backend) tests.push(where("backend", (value) => value === backend));
  if (status) tests.push(where("status", (value) => value === status));
  if (issue) tests.push(where("issue", (value) => (value || "new") === issue));
  if (issue === "new") tests.push(where("status", (value) => value !== "divergent"));
  if (feature) tests.push(where("features", (value) => value.split(" ").includes(feature)));
  for (const word of (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean)) {
    const anywhere = Object.keys(table).map((column) => where(column, (value) => value.toLowerCase().includes(word)));
    tests.push((row) => anywhere.some((test) => test(row)));
  }
  const rows = range(0, table.case.rows.length).filter((row) => tests.every((test) => test(row)));
  const order = table[state.get("sort")]?.rows; // values are stored sorted
  const direction = state.has("descending") ? -1 : 1;
  return order ? rows.sort((a, b) => direction * (order[a] - order[b])) : rows;
}

function tableRow(row) {
  const key = `case:${cell("case", row)}`;
  const inspectable = key in inspections && cell("index", row);
  const inspect = inspectable ? [element("button", { type: "button", "data-inspect": key }, "Inspect")] : [];
  const contents = [
    [element("code", {}, cell("case", row))],
    [cell("backend", row)],
    [badge(cell("status", row))],
    [cell("issue", row)],
    [cell("op", row)],
    [cell("what", row), ...inspect],
  ];
  return element("tr", {}, ...contents.map((content) => element("td", {}, ...content)));
}

function showTable() {
  const rows = matchingRows();
  const lastPage = Math.max(0, Math.ceil(rows.length / PAGE_SIZE) - 1);
  const page = Math.min(lastPage, Math.max(0, parseInt(state.get("page")) || 0));
  const shown = rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  $("#rows tbody").replaceChildren(...shown.map(tableRow));
  const first = page * PAGE_SIZE;
  $("#count").textContent = shown.length
    ? `${first + 1} to ${first + shown.length} of ${rows.length.toLocaleString("en")} rows`
    : "No rows match.";
  for (const [button, target] of [[$("#previous"), page - 1], [$("#next"), page + 1]]) {
    button.disabled = target < 0 || target > lastPage;
    button.onclick = () => (update({ page: target }), showTable());
  }
  for (const field of $("#filters").elements) field.value = state.get(field.name) ?? "";
  for (const button of document.querySelectorAll("[data-sort]")) {
    const direction = state.has("descending") ? "descending" : "ascending";
    button.parentNode.ariaSort = button.dataset.sort === state.get("sort") ? direction : "none";
  }
}

const choices = {
  backend: table.backend.values,
  status: table.status.values,
  issue: table.issue.values.map((value) => value || "new"),
  feature: [...new Set(table.features.values.flatMap((value) => value.split(" ")))].sort(),
};
for (const [name, values] of Object.entries(choices)) {
  $("#filters").elements[name].append(...values.map((value) => element("option", { value }, value)));
}
$("#filters").oninput = ({ target }) => (update({ [target.name]: target.value, page: 0 }), showTable());
$("#filters").onsubmit = (event) => event.preventDefault();

// The window inspector. A position counts from the start of the padded input.

function locate(axis, position) {
  const dilated = axis.size ? (axis.size - 1) * axis.base_dilation + 1 : 0;
  const place = position - axis.low;
  const kind = place < 0 || place >= dilated ? "padding" : place % axis.base_dilation ? "hole" : "value";
  const end = axis.low + dilated + axis.high;
  const overhangs = axis.overhang > 0 && position >= end - axis.overhang;
  return { kind, index: place / axis.base_dilation, cropped: position < 0 || position >= end, overhangs };
}

function isTap(axis, output, position) {
  const step = (position - output * axis.stride) / axis.window_dilation;
  return Number.isInteger(step) && step >= 0 && step < axis.window;
}

// The positions to draw along an axis: the window and a margin, with a long middle left out.
function viewport(axis, output, limit) {
  const dilated = axis.size ? (axis.size - 1) * axis.base_dilation + 1 : 0;
  const start = output * axis.stride;
  const stop = start + (axis.window - 1) * axis.window_dilation + 1;
  const end = axis.low + dilated + Math.max(0, axis.high);
  const [from, to] = [Math.max(Math.min(0, axis.low), start - 3), Math.min(end, stop + 3)];
  return to - from <= limit ? range(from, to) : [...range(from, from + limit / 2), null, ...range(to - limit / 2, to)];
}

function windowCell({ axes, operands }, chosen, positions) {
  if (positions.includes(null)) return element("td", {}, "⋯");
  const places = axes.map((axis, n) => locate(axis, positions[n]));
  const kind = ["padding", "hole"].find((name) => places.some((place) => place.kind === name)) ?? "value";
  const cropped = places.some((place) => place.cropped);
  const overhangs = places.some((place) => place.overhangs);
  const tap = axes.every((axis, n) => isTap(axis, chosen.window[n], positions[n]));
  const { values, init } = operands[chosen.operand];
  const flat = places.reduce((sum, place, n) => sum * axes[n].size + place.index, 0);
  const words = [kind, cropped && "cropped", tap && "tap"].filter(Boolean);
  const about = kind === "value" ? `input [${places.map((place) => place.index).join(", ")}]` : kind;
  const title = `${about}${cropped ? ", cropped" : ""}${tap ? ", in the window" : ""}`;
  return element("td", { class: `cell ${words.join(" ")}`, title }, kind === "value" ? (values[flat] ?? "·") : overhangs ? "nothing" : init);
}

function drawWindow(inspection, chosen, at, drawn) {
  const { axes } = inspection;
  const [down, across] = drawn.length < 2 ? [undefined, drawn[0]] : drawn;
  const along = (n, limit) => (n === undefined ? [0] : viewport(axes[n], chosen.window[n], limit));
  const label = (n, position) => {
    const place = n !== undefined && position !== null && locate(axes[n], position);
    return element("th", {}, place?.kind === "value" ? String(place.index) : "");
  };
  const columns = along(across, 40);
  const rows = along(down, 20).map((y) => {
    const positions = (x) => at.map((position, n) => (n === down ? y : n === across ? x : position));
    return element("tr", {}, label(down, y), ...columns.map((x) => windowCell(inspection, chosen, positions(x))));
  });
  const corner = element("th", {}, drawn.length ? `axis ${drawn.join(" \\ ")}` : "");
  $("#window").replaceChildren(element("tr", {}, corner, ...columns.map((x) => label(across, x))), ...rows);
}

function showElement(inspection, number) {
  const { axes, operands } = inspection;
  const chosen = inspection.elements[number];
  $("#elements").querySelectorAll("button").forEach((button, n) => (button.ariaPressed = n === number));
  showAnswers(chosen);
  $("#holds").textContent = `Padding and holes hold ${operands[chosen.operand].init}. ${chosen.note}`.trim();
  if (!chosen.window) {
    $("#slices").replaceChildren();
    $("#window").replaceChildren();
    return;
  }
  // The two axes with the longest windows are drawn, and the others are sliced.
  const byInterest = range(0, axes.length).sort((a, b) => axes[b].window - axes[a].window || axes[b].size - axes[a].size);
  const drawn = byInterest.slice(0, 2).sort((a, b) => a - b);
  const at = axes.map((axis, n) => chosen.window[n] * axis.stride);
  const slicers = byInterest.slice(2).sort((a, b) => a - b).map((n) => {
    const [axis, start] = [axes[n], at[n]];
    const input = element("input", { type: "number", min: 1, max: axis.window, value: 1 });
    input.oninput = () => {
      if (!input.validity.valid || !input.value) return;
      at[n] = start + (input.value - 1) * axis.window_dilation;
      drawWindow(inspection, chosen, at, drawn);
    };
    return element("label", {}, `Axis ${n}: window slice `, input, ` of ${axis.window}`);
  });
  $("#slices").replaceChildren(...slicers);
  drawWindow(inspection, chosen, at, drawn);
}

function showAnswers(chosen) {
  const line = (name, value, status) =>
    element("tr", {}, element("th", {}, name), element("td", {}, element("code", {}, value)), element("td", {}, status));
  const answers = chosen.answers.map(([backend, value, status]) => line(backend, value, badge(status)));
  $("#answers").replaceChildren(line("The spec allows", chosen.allowed, ""), ...answers);
}

function inspect(key) {
  const inspection = inspections[key];
  if (!inspection) return;
  const { axes, operands, elements, wrong } = inspection;
  const list = (name) => `[${axes.map((axis) => axis[name]).join(", ")}]`;
  const steps = ["stride", "base_dilation", "window_dilation"].filter((name) => axes.some((axis) => axis[name] > 1));
  const padding = axes.some((axis) => axis.low || axis.high) ? [`padding ${JSON.stringify(axes.map((a) => [a.low, a.high]))}`] : [];
  $("#inspected").textContent = key.slice(key.indexOf(":") + 1);
  $("#geometry").textContent = [
    operands.map((operand) => operand.about).join(", "),
    `shape ${list("size")}`,
    ...["window", ...steps].map((name) => `${name.replace("_", " ")} ${list(name)}`),
    ...padding,
  ].join(" · ");
  const buttons = elements.map(({ operand, index }, n) => {
    const button = element("button", { type: "button" }, `${operands.length > 1 ? `result ${operand} ` : ""}[${index.join(", ")}]`);
    button.onclick = () => showElement(inspection, n);
    return button;
  });
  const more = wrong > elements.length ? `and ${wrong - elements.length} more` : "";
  $("#elements").replaceChildren("Output element", ...buttons, more);
  showElement(inspection, 0);
  update({ inspect: key });
  $("#inspector").showModal();
}
$("#inspector").onclose = () => update({ inspect: "" });

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    button.parentNode.after(element("pre", { tabindex: 0 }, button.dataset.copy)); // no clipboard over plain HTTP
  }
}

document.addEventListener("click", (event) => {
  const { dataset, search } = event.target;
  if (dataset.copy) copy(event.target);
  if (dataset.inspect) inspect(dataset.inspect);
  if (dataset.sort) {
    update({ descending: state.get("sort") === dataset.sort && !state.has("descending"), sort: dataset.sort, page: 0 });
    showTable();
  }
  if ("filter" in dataset) {
    event.preventDefault();
    state = new URLSearchParams(search);
    update({});
    showTable();
    $("#mismatches").scrollIntoView();
    $("#filters input").focus({ preventScroll: true });
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    $("#filters input").focus();
  }
});
$("#theme").onclick = () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};

showTable();
inspect(state.get("inspect"));
