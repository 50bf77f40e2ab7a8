// What the address asks of the Explore view, as far as explore.py's data has it.
"use strict";

// The slice that has the reader's latest choice, then their earlier ones, then the usual values.
function nearestSlice(axis, choices) {
  const keys = axis.conditions.map((condition) => condition.key);
  const usual = keys.map((key, place) => [key, axis.slices[0].at[place]]);
  let left = axis.slices;
  for (const [key, text] of [...[...choices].reverse(), ...usual]) {
    const fitting = left.filter((slice) => slice.at[keys.indexOf(key)] === text);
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

// A baseline is one step of the axis, or the slice that differs from this one in one condition.
// A slice from another version of a tool is none, since the ratio would show the upgrade.
function baselinesOf(axis, slice) {
  const named = ({ key, title, unpriced }, text) => ({ name: `${key}=${text}`, title, text, unpriced });
  const steps = axis.key === "workload" ? [] : [...new Set(slice.steps)].sort((a, b) => a - b);
  const alike = axis.slices.filter((other) =>
    Object.entries(other.versions).every(([tool, version]) => (slice.versions[tool] ?? version) === version),
  );
  const held = axis.conditions.flatMap((condition, place) => {
    const others = alike.filter((other) => other.at.every((text, at) => at === place || text === slice.at[at]));
    others.sort((a, b) => condition.choices.indexOf(a.at[place]) - condition.choices.indexOf(b.at[place]));
    return others.length > 1 ? others.map((other) => ({ ...named(condition, other.at[place]), slice: other })) : [];
  });
  return [...steps.map((step) => ({ ...named(axis, axis.texts[step]), slice, step })), ...held];
}

function pickedNames(text) {
  try {
    return [JSON.parse(text)].flat().map(String);
  } catch {
    return [text];
  }
}

// The workloads that were picked or typed, or else the first few of those with the most points.
function chosenWorkloads(data, slice, address, problems) {
  const FIRST_WORKLOADS = 5;
  const picked = address.get("picked");
  const words = picked === null ? typedWords(address.get("workloads") ?? "") : pickedNames(picked);
  if (picked === null && !words.length) {
    const rows = [...rowsOfSlice(data, slice)].sort((a, b) => b[1].size - a[1].size || a[0] - b[0]);
    return rows.slice(0, FIRST_WORKLOADS).map(([workload]) => workload).sort((a, b) => a - b);
  }
  const tests = words.map((word) => {
    const fits = nameTest(word);
    return (each) => (picked === null ? [each.name, each.label, each.suite].some(fits) : each.name === word);
  });
  const unknown = words.filter((_, place) => !data.workloads.some(tests[place]));
  if (unknown.length) problems.push(`No workload matches ${quoted(unknown)}.`);
  return data.workloads.flatMap((each, number) => (tests.some((test) => test(each)) ? [number] : []));
}

// `problems` says what was asked for and is not shown.
function viewOf(data, address) {
  const problems = [];
  const among = (offered, name) => {
    const found = offered.find((each) => each.key === address.get(name));
    if (!found && address.get(name) !== null) problems.push(`This report does not offer ${quoted([address.get(name)])}.`);
    return found ?? offered[0];
  };
  const [metric, axis] = [among(data.metrics, "metric"), among(data.axes, "against")];
  const choices = address.under("at.");
  for (const [key, text] of choices) {
    const has = (each) => each.conditions.some((condition) => condition.key === key && condition.choices.includes(text));
    if (!data.axes.some(has)) problems.push(`No rows have ${quoted([`${key} = ${text}`])}.`);
  }
  const slice = nearestSlice(axis, choices);
  const baselines = baselinesOf(axis, slice);
  let baseline = baselines.find((each) => each.name === address.get("baseline"));
  if (!baseline && address.get("baseline")) {
    problems.push(`No rows have the baseline ${quoted([address.get("baseline")])} with all else equal.`);
  }
  if (metric.inverseOf) baseline ??= baselines[0];
  const ends = (address.get("zoom") ?? "").split("_").map(Number);
  const zoom = ends.length === 4 && ends.every(Number.isFinite) && ends[0] < ends[1] && ends[2] < ends[3] ? ends : null;
  const chosen = chosenWorkloads(data, slice, address, problems);
  return { metric, axis, slice, baselines, baseline, chosen, zoom, logarithmic: address.get("log") === "1", problems };
}
