// What the Explore view shows, worked out from explore.py's data. Nothing here touches the page.
"use strict";

// The slice that has the reader's latest choice, then their earlier ones, then the usual values.
function nearestSlice(axis, choices) {
  const titles = axis.conditions.map((condition) => condition.title);
  const usual = titles.map((title, place) => [title, axis.slices[0].at[place]]);
  let left = axis.slices;
  for (const [title, text] of [...[...choices].reverse(), ...usual]) {
    const fitting = left.filter((slice) => slice.at[titles.indexOf(title)] === text);
    if (fitting.length) left = fitting;
  }
  return left[0];
}

// By workload, then by step of the axis: the number of the row.
function rowsOfSlice(data, slice) {
  const found = new Map();
  slice.rows.forEach((row, place) => {
    const workload = data.workloadOf[row];
    if (!found.has(workload)) found.set(workload, new Map());
    found.get(workload).set(slice.steps[place], row);
  });
  return found;
}

// A step is drawn if a chosen workload has it, or half of all do. A value is null where missing.
function chartOf(data, axis, slice, metric, chosen) {
  const rows = rowsOfSlice(data, slice);
  const having = new Map();
  for (const step of slice.steps) having.set(step, (having.get(step) ?? 0) + 1);
  const wanted = (step) =>
    2 * having.get(step) >= rows.size || chosen.some((workload) => rows.get(workload)?.has(step));
  const steps = [...having.keys()].filter(wanted).sort((a, b) => a - b);
  const byWorkload = axis.key === "workload";
  const series = chosen.map((number) => {
    const workload = data.workloads[number];
    const own = rows.get(number) ?? new Map();
    const points = byWorkload
      ? [{ x: workload.name, text: workload.label, row: [...own.values()][0] }]
      : steps.map((step) => ({ x: axis.values[step], text: axis.texts[step], row: own.get(step) }));
    for (const point of points) point.y = metric.values[point.row] ?? null;
    return { workload, points };
  });
  const notes = [data.notes[slice.notes], ...metric.notes].join(" ");
  return { axis, metric, series, byWorkload, notes };
}

function missingText(chart) {
  const parts = chart.series.flatMap(({ workload, points }) => {
    const gaps = points.filter((point) => point.y === null).map((point) => point.text);
    if (gaps.length === points.length) return [workload.label];
    return gaps.length ? [`${workload.label} at ${gaps.join(", ")}`] : [];
  });
  return parts.length ? `Missing under these conditions, not zero: ${parts.join("; ")}.` : "";
}

function valueText(value) {
  if (value === null) return "missing";
  const digits = Math.abs(value) >= 1e4 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 5 };
  return value.toLocaleString("en", digits);
}

// As in pkbench's own CSVs, a leading apostrophe stops a spreadsheet from running a name.
function csvOf(chart) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = /^ *[=+\-@\t\r]/.test(value) ? `'${value}` : value;
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const across = (value) => (chart.byWorkload ? [] : [value]);
  const key = chart.axis.key === "l1" ? "l1_bytes" : chart.axis.key;
  const lines = chart.series.flatMap(({ workload, points }) =>
    points.map((point) => [workload.name, workload.suite, ...across(point.x), point.y]),
  );
  return [
    ["workload", "suite", ...across(key), chart.metric.key, "notes"],
    ...lines.map((line, place) => [...line, place ? null : chart.notes]),
  ]
    .map((line) => `${line.map(cell).join(",")}\n`)
    .join("");
}

// As -w matches, with * and ?. A plain word matches any part of a name.
function matchingWorkloads(data, typed) {
  const patterns = typed.toLowerCase().split(/[\s,]+/).filter(Boolean).map((word) => {
    const source = word.replace(/[.+^$()|{}[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
    return new RegExp(/[*?]/.test(word) ? `^${source}$` : source);
  });
  const fits = (name) => patterns.some((pattern) => pattern.test(name.toLowerCase()));
  return data.workloads.flatMap((each, number) =>
    [each.name, each.label, each.suite].some(fits) ? [number] : [],
  );
}
