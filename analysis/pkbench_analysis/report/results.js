// Sorts and filters the results. Only some rows are in the page at once, so large sweeps stay quick.
"use strict";
(() => {
  const STEP = 500;
  const MOST_CHOICES = 100;
  const data = JSON.parse(document.getElementById("results-data").textContent);
  const suites = new Map(Object.entries(data.suites));
  const table = document.getElementById("results-table");
  const [filter, count, more] = ["filter", "count", "more"].map((id) => document.getElementById(id));
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  const formats = data.styles.map((style) => {
    const digits = style === ",.2f" ? 2 : 0;
    return new Intl.NumberFormat("en", {
      useGrouping: style !== "d",
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
  });
  const chosen = new Map();
  let limit = STEP;

  function text(value, column) {
    if (value === null) return "–";
    return typeof value === "number" ? formats[column].format(value) : value;
  }

  function compare(a, b) {
    const numbers = typeof a === "number" && typeof b === "number";
    return numbers ? a - b : collator.compare(String(a), String(b));
  }

  // A word matches part of a name, or the whole of a number.
  function matches(row, word) {
    const inCell = (value) =>
      typeof value === "string" ? value.toLowerCase().includes(word) : value === Number(word);
    return row.some(inCell) || inCell(suites.get(row[0]));
  }

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const choices = [...chosen];
    const rows = data.rows.filter(
      (row) =>
        choices.every(([column, value]) => row[column] === value) &&
        words.every((word) => matches(row, word)),
    );
    const body = document.createElement("tbody");
    for (const row of rows.slice(0, limit)) {
      const line = body.insertRow();
      row.forEach((value, column) => {
        const cell = line.insertCell();
        cell.textContent = text(value, column);
        cell.className = headings[column].className;
      });
    }
    table.tBodies[0].replaceWith(body);
    count.textContent = `${body.rows.length} shown of ${rows.length} matching`;
    more.hidden = rows.length <= limit;
  }

  function addSorting(heading, column) {
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      data.rows.sort((a, b) => sign * compare(a[column], b[column]));
      draw();
    });
  }

  function addChoices(heading, column) {
    const cell = document.getElementById("column-filters").appendChild(document.createElement("th"));
    cell.className = heading.className;
    const values = [...new Set(data.rows.map((row) => row[column]))];
    if (column >= data.conditions || values.length > MOST_CHOICES) return;
    values.sort(compare);
    const select = cell.appendChild(document.createElement("select"));
    select.setAttribute("aria-label", `Filter by ${heading.textContent}`);
    select.append(new Option("all"), ...values.map((value) => new Option(text(value, column))));
    select.addEventListener("change", () => {
      if (select.selectedIndex) chosen.set(column, values[select.selectedIndex - 1]);
      else chosen.delete(column);
      draw();
    });
  }

  headings.forEach(addSorting);
  headings.forEach(addChoices);
  filter.addEventListener("input", draw);
  more.addEventListener("click", () => {
    limit *= 4;
    draw();
  });
  draw();
})();
