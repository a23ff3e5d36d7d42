"""Reading the page as a person would, and what results.jsonl says that they should find."""

import json

# Every row of the table as [case, backend, status], page by page.
_READ_ROWS = """
function readRows() {
  const rows = [];
  const next = document.querySelector("#next");
  for (;;) {
    for (const row of document.querySelectorAll("#rows tbody tr")) {
      const [name, backend, status] = row.cells;
      rows.push([name.textContent, backend.textContent, status.firstChild.textContent]);
    }
    if (next.ariaDisabled === "true") return rows;
    next.click();
  }
}
"""
_FOLLOW_COUNTS = """
[...document.querySelectorAll(selector)].map((link) => {
  const cell = link.closest("td");
  const seen = {
    text: link.textContent,
    line: link.parentNode.textContent.replace(/\\s+/g, " ").trim(),
    after: link.nextSibling?.textContent.trim(),
    row: cell?.parentNode.cells[0].textContent,
    column: cell?.closest("table").rows[0].cells[cell.cellIndex].textContent,
    details: (link.closest(".finding")?.firstElementChild ?? link.closest("details"))?.id,
  };
  return [link, seen];
}).map(([link, seen]) => {
  if (!link.isConnected) document.body.append(link); // an earlier click redrew its part
  link.click();
  return { ...seen, rows: readRows(), count: document.querySelector("#count").textContent };
})
"""
_TYPE_CONDITIONS = """
texts.map((text) => {
  const field = document.querySelector("[name=where]");
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  const message = document.querySelector("#condition").textContent;
  return { rows: readRows(), refused: field.ariaInvalid === "true", message };
})
"""


def _evaluate(page, expression, **arguments):
    """The page is hidden meanwhile, since laying it out after each click takes most of the time."""
    script = f"""({{ {", ".join(arguments)} }}) => {{
      {_READ_ROWS}
      document.body.hidden = true;
      const answer = ({expression});
      document.body.hidden = false;
      return JSON.stringify(answer);
    }}"""
    return json.loads(page.evaluate(script, arguments))


def table_rows(page):
    return sorted(_evaluate(page, "readRows()"))


def follow_counts(page, selector):
    """Click each link. Gives its text, its place on the page, and the rows that it opened."""
    return _evaluate(page, _FOLLOW_COUNTS, selector=selector)


def type_conditions(page, texts):
    return _evaluate(page, _TYPE_CONDITIONS, texts=texts)


def as_shown(rows):
    return sorted([row["case"], row["target"], row["status"].replace("_", " ")] for row in rows)


def failed(row):
    return row["status"] not in ("pass", "divergent", "unsupported")


def outcome(row):
    if failed(row):
        return "failed, excused" if row.get("excused") else "failed, not excused"
    return row["status"]
