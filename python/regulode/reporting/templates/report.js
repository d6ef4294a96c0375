// Searches, sorts and pages the table of edges. Names enter the page only as text nodes.
"use strict";
const PAGE = 25;
const SIGNS = { "1": "activates", "-1": "represses", "0": "" };
const byId = (id) => document.getElementById(id);
const { genes, columns } = JSON.parse(byId("edge-data").textContent);
const [search, role, exact, table] = ["search", "role", "exact", "edge-table"].map(byId);
const lowered = genes.map((name) => name.toLowerCase());
const collator = new Intl.Collator("en", { numeric: true });

let sorting = { column: columns[0], direction: 1 };
let ordered = [...columns[0].values.keys()];
let matching = ordered;
let first = 0;

function valueOf(column, row) {
  return column.kind === "gene" ? genes[column.values[row]] : column.values[row];
}

function sortBy(column) {
  const textual = column.kind === "gene" || column.kind === "text";
  const usual = textual || column === columns[0] ? 1 : -1;
  const direction = sorting.column === column ? -sorting.direction : usual;
  const compare = textual ? collator.compare : (a, b) => a - b;
  sorting = { column, direction };
  ordered.sort((a, b) => {
    const [x, y] = [valueOf(column, a), valueOf(column, b)];
    return (x === null) - (y === null) || direction * compare(x, y) || a - b;
  });
  filter();
}

function filter() {
  const query = search.value.trim().toLowerCase();
  const hit = lowered.map((name) => (exact.checked && query ? name === query : name.includes(query)));
  const ends = columns.filter((c) => c.kind === "gene" && (!role.value || c.name === role.value));
  matching = ordered.filter((row) => ends.some((column) => hit[column.values[row]]));
  show(0);
}

function format(column, value) {
  if (column.kind !== "number" || value === null || column.whole) return value;
  return Math.abs(value) < 1e-4 && value !== 0 ? value.toExponential(0) : value.toPrecision(3);
}

function addButton(cell, text) {
  const button = cell.appendChild(document.createElement("button"));
  button.textContent = text;
  return button;
}

function knownMark(known) {
  const mark = document.createElement("span");
  [mark.textContent, mark.className] = known ? ["known", ""] : ["new", "new"];
  return mark;
}

function show(start) {
  first = start;
  const rows = matching.slice(first, first + PAGE);
  table.tBodies[0].replaceChildren();
  for (const row of rows) {
    const line = table.tBodies[0].insertRow();
    for (const column of columns) {
      const [cell, value] = [line.insertCell(), valueOf(column, row)];
      cell.className = column.kind === "sign" ? `sign sign${value}` : column.kind;
      if (column.kind === "gene") addButton(cell, value).className = "gene";
      else if (column.kind === "known") cell.append(knownMark(value));
      else cell.textContent = column.kind === "sign" ? SIGNS[value] : format(column, value);
    }
  }
  columns.forEach((column, i) => {
    const order = sorting.direction > 0 ? "ascending" : "descending";
    table.rows[0].cells[i].setAttribute("aria-sort", column === sorting.column ? order : "none");
  });
  const [from, to, all] = [first + 1, first + rows.length, matching.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = rows.length ? `${from} to ${to} of ${all}` : "No edges";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= matching.length;
}

for (const column of columns) {
  const heading = table.rows[0].appendChild(document.createElement("th"));
  column.whole = column.values.every(Number.isInteger);
  heading.className = column.kind;
  addButton(heading, column.name);
  heading.addEventListener("click", () => sortBy(column));
}
for (const control of [search, role, exact]) control.addEventListener("input", filter);
byId("previous").addEventListener("click", () => show(first - PAGE));
byId("next").addEventListener("click", () => show(first + PAGE));
document.addEventListener("click", ({ target }) => {
  if (!target.matches("button.gene")) return;
  [search.value, role.value, exact.checked] = [target.textContent, "", true];
  filter();
  byId("edges").scrollIntoView();
});
filter();
