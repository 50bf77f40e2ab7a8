// Sorts and filters the results. Only some rows are in the page at once, so large sweeps stay quick.
"use strict";
(() => {
  const STEP = 500;
  const MOST_CHOICES = 100;
  const data = JSON.parse(document.getElementById("results-data").textContent);
  const suites = new Map(Object.entries(data.suites));
  const grounds = new Map(Object.entries(data.grounds));
  const [table, filter, count, more, clear, faults] = ["results-table", "filter", "count", "more", "clear", "faults"].map(
    (id) => document.getElementById(id),
  );
  const collator = new Intl.Collator("en", { numeric: true });
  const columns = data.columns.map((column, place) => {
    const digits = column.style === ",.2f" ? 2 : 0;
    const format = new Intl.NumberFormat("en", {
      useGrouping: column.style !== "d",
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
    const values = column.isCondition ? [...new Set(data.rows.map((row) => row[place]))].sort(compare) : [];
    return { ...column, place, format, values, heading: table.tHead.rows[0].cells[place] };
  });
  let limit = STEP;

  function text(value, column) {
    if (value === null) return "–";
    return typeof value === "number" ? column.format.format(value) : value;
  }

  function compare(a, b) {
    const numbers = typeof a === "number" && typeof b === "number";
    return numbers ? a - b : collator.compare(String(a), String(b));
  }

  // A word matches a name, a suite, a size, or the whole of a number: 24 is no part of dh.1024.
  function wordTest(word) {
    const fits = /^\d+$/.test(word) ? (name) => name.match(/\d+/g)?.includes(word) : nameTest(word);
    const names = [...columns.flatMap((column) => column.values), ...suites.values()];
    const matching = new Set(names.filter((name) => typeof name === "string" && fits(name)));
    const [size, number] = [typedSize(word), Number(word)];
    const inCell = (value, place) =>
      matching.has(value) || value === number || (value === size && size !== null && columns[place].isSize);
    return (row) => row.some(inCell) || matching.has(suites.get(row[0]));
  }

  // No row is of two workloads, so the words that name some are alternatives, as they are in -w.
  // Parts of names narrow each other, as `ec-dh b163` do, unless no workload has them all.
  function typedTests(problems) {
    const names = [...suites].flat().map((name) => name.toLowerCase());
    const words = typedWords(filter.value).map((word) => ({ word, test: wordTest(word) }));
    const unknown = words.filter(({ test }) => !data.rows.some(test)).map(({ word }) => word);
    if (unknown.length) problems.push(`No row matches ${quoted(unknown)}.`);
    const whole = words.filter(({ word }) => (isPattern(word) ? names.some(nameTest(word)) : names.includes(word)));
    const ofWorkloads = ({ test }) => [...suites.keys()].filter((name) => test([name]));
    const others = columns.slice(1).flatMap((column) => column.values);
    const isOfNamesAlone = (each) => !/^\d+$/.test(each.word) && !others.some((value) => each.test([value]));
    const parts = words.filter((each) => !whole.includes(each) && ofWorkloads(each).length && isOfNamesAlone(each));
    const offered = whole.length ? whole.flatMap(ofWorkloads) : [...suites.keys()];
    const narrows = offered.some((name) => parts.every(({ test }) => test([name])));
    const named = narrows ? whole : [...whole, ...parts];
    const tests = words.filter((each) => !named.includes(each)).map(({ test }) => test);
    return named.length ? [...tests, (row) => named.some(({ test }) => test(row))] : tests;
  }

  function chosenTests(problems) {
    for (const { select } of columns) if (select) select.selectedIndex = 0;
    return address.under("row.").flatMap(([key, wanted]) => {
      const column = columns.find((each) => each.key === key && each.select);
      const index = column?.values.findIndex((value) => String(value) === wanted) ?? -1;
      if (index < 0) {
        problems.push(`The address asks for ${quoted([`${key} = ${wanted}`])}, which no row has, so that is ignored.`);
        return [];
      }
      column.select.selectedIndex = index + 1;
      return [(row) => row[column.place] === column.values[index]];
    });
  }

  function sort(rows) {
    for (const { key, place, heading } of columns) {
      const sign = { [key]: 1, [`-${key}`]: -1, __proto__: null }[address.get("sort")];
      if (!sign) heading.removeAttribute("aria-sort");
      else {
        heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        rows.sort((a, b) => sign * compare(a[place], b[place]));
      }
    }
  }

  function draw() {
    const problems = [];
    const behind = grounds.get(address.get("rows"));
    if (address.get("rows") && !behind) problems.push(`This report has no rows of ${quoted([address.get("rows")])}.`);
    filter.value = address.get("filter") ?? "";
    const tests = [...chosenTests(problems), ...typedTests(problems)];
    const offered = behind ? behind.rows.map((number) => data.rows[number]) : data.rows;
    const rows = offered.filter((row) => tests.every((test) => test(row)));
    sort(rows);
    const body = document.createElement("tbody");
    for (const row of rows.slice(0, limit)) {
      const line = body.insertRow();
      for (const column of columns) {
        const cell = line.insertCell();
        cell.textContent = text(row[column.place], column);
        cell.className = column.heading.className;
      }
    }
    table.tBodies[0].replaceWith(body);
    table.classList.toggle("of-grounds", Boolean(behind));
    count.textContent = `${body.rows.length} shown of ${rows.length} matching${behind ? `, among the rows of ${behind.title}` : ""}`;
    faults.textContent = problems.join(" ");
    more.hidden = rows.length <= limit;
    clear.hidden = !(behind || tests.length || problems.length);
  }

  function change(changes, method) {
    address.change(changes, "results", method);
    limit = STEP;
    draw();
  }

  function cleared() {
    const names = ["rows", "filter", ...address.under("row.").map(([key]) => `row.${key}`)];
    return Object.fromEntries(names.map((name) => [name, null]));
  }

  for (const column of columns) {
    const { key, heading, values } = column;
    heading.classList.toggle("further", column.isFurther);
    heading.addEventListener("click", () => change({ sort: address.get("sort") === key ? `-${key}` : key }));
    const cell = document.getElementById("column-filters").appendChild(document.createElement("th"));
    cell.className = heading.className;
    if (!values.length || values.length > MOST_CHOICES) continue;
    const select = (column.select = cell.appendChild(document.createElement("select")));
    select.autocomplete = "off";
    select.setAttribute("aria-label", `Filter by ${heading.textContent}`);
    select.append(new Option("all"), ...values.map((value) => new Option(text(value, column))));
    select.addEventListener("change", () =>
      change({ [`row.${key}`]: select.selectedIndex ? String(values[select.selectedIndex - 1]) : null }),
    );
  }
  for (const link of document.querySelectorAll("a[data-rows]")) {
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      // Following the link would load the whole page again, and lose the Explore view.
      event.preventDefault();
      change({ ...cleared(), rows: link.dataset.rows }, "pushState");
      document.getElementById("results").scrollIntoView();
    });
  }
  filter.addEventListener("input", () => change({ filter: filter.value || null }));
  clear.addEventListener("click", () => change(cleared()));
  more.addEventListener("click", () => {
    limit *= 4;
    draw();
  });
  address.follow(draw);
})();
