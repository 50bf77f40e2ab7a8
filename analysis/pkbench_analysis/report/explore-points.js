// The numbers of the Explore view's chart. Nothing here touches the page.
"use strict";

// A step is drawn if a chosen workload has it, or half of all do. A value is null where missing.
function chartOf(data, { axis, slice, metric, baseline, chosen, zoom, logarithmic }) {
  const rows = rowsOfSlice(data, slice);
  const having = new Map();
  for (const step of slice.steps) having.set(step, (having.get(step) ?? 0) + 1);
  const wanted = (step) =>
    2 * having.get(step) >= rows.size || chosen.some((workload) => rows.get(workload)?.has(step));
  const steps = [...having.keys()].filter(wanted).sort((a, b) => a - b);
  const byWorkload = axis.key === "workload";
  const measured = data.metrics.find((each) => each.key === (metric.inverseOf ?? metric.key));
  const unpriced = measured.needsArea && (axis.unpriced || baseline?.unpriced);
  const below = baseline && rowsOfSlice(data, baseline.slice);
  const valueAt = (among, workload, step) => (unpriced ? null : (measured.values[among.get(workload)?.get(step)] ?? null));
  const pointAt = (workload, step) => {
    const value = valueAt(rows, workload, step);
    if (!baseline) return { y: metric.inverseOf ? null : value };
    const base = valueAt(below, workload, baseline.step ?? step);
    const [top, bottom] = metric.inverseOf ? [base, value] : [value, base];
    return { y: top !== null && top >= 0 && bottom > 0 ? top / bottom : null, value, base };
  };
  const series = chosen.map((number) => {
    const workload = data.workloads[number];
    const points = byWorkload
      ? [{ x: workload.name, text: workload.label, ...pointAt(number, axis.values.indexOf(workload.name)) }]
      : steps.map((step) => ({ x: axis.values[step], text: axis.texts[step], ...pointAt(number, step) }));
    return { workload, points };
  });
  const notes = [data.notes[slice.notes], ...measured.notes];
  const warnings = [missingText(series)];
  if (unpriced) warnings[0] = "These machines differ in hardware whose area is not known, so area is not drawn.";
  else if (metric.inverseOf && !baseline) warnings[0] = "A speed-up needs a baseline, and these rows offer none.";
  if (logarithmic && series.some(({ points }) => points.some((point) => point.y !== null && point.y <= 0))) {
    warnings.push("A logarithmic axis shows only values above zero.");
  }
  if (baseline) {
    notes.unshift(`The baseline is the same workload with ${baseline.title}: ${baseline.text}, and all else equal.`);
    addMean(series, byWorkload, notes);
  }
  const isRatio = baseline && !metric.inverseOf;
  return {
    ...{ axis, series, byWorkload, baseline, zoom, logarithmic },
    key: isRatio ? `${metric.key}_over_baseline` : metric.key,
    title: isRatio ? `${metric.title} over the baseline's` : metric.title,
    measuredKey: measured.key,
    notes: notes.join(" "),
    warnings: warnings.join(" ").trim(),
  };
}

// As in `pkbench compare`, every step's mean is of the same workloads.
function addMean(series, byWorkload, notes) {
  if (series.length < 2) return;
  const hasRatio = series[0].points.map((_, step) => series.some(({ points }) => points[step].y !== null));
  const whole = series.filter(({ points }) => points.every((point, step) => point.y > 0 || !hasRatio[step]));
  if (whole.length < 2 || !hasRatio.includes(true)) return;
  const others = series.filter((each) => !whole.includes(each)).map(({ workload }) => workload.label);
  if (others.length) notes.push(`The geometric mean leaves out ${others.join(", ")}, for want of a ratio above zero at every point.`);
  const workload = { name: "geomean", label: "Geometric mean", suite: "", colour: "#666", isMean: true };
  const points = series[0].points.map(({ x, text }, step) => {
    const y = Math.exp(whole.reduce((sum, each) => sum + Math.log(each.points[step].y), 0) / whole.length);
    return { ...(byWorkload ? { x: workload.name, text: workload.label } : { x, text }), y: hasRatio[step] ? y : null };
  });
  series.push({ workload, points });
}

function missingText(series) {
  const parts = series.flatMap(({ workload, points }) => {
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
  const divided = (value, base) => (chart.baseline ? [value, base] : []);
  const lines = chart.series.flatMap(({ workload, points }) =>
    points.map((point) => [workload.name, workload.suite, ...across(point.x), point.y, ...divided(point.value, point.base)]),
  );
  return [
    ["workload", "suite", ...across(key), chart.key, ...divided(chart.measuredKey, `baseline_${chart.measuredKey}`), "notes"],
    ...lines.map((line, place) => [...line, place ? null : chart.notes]),
  ]
    .map((line) => `${line.map(cell).join(",")}\n`)
    .join("");
}
