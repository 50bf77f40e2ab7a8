// A chart of the Explore view, as Plotly's traces and layout.
"use strict";

// Plotly reads tags in any text, and a name must stay text.
function plotlyText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function pointText(chart, workload, point) {
  const where = chart.byWorkload ? "" : `, ${chart.axis.title} ${point.text}`;
  return `${workload.label}${where}: ${valueText(point.y)}`;
}

// The ends of the vertical axis, as Plotly gives them: powers of ten on a logarithmic one.
function verticalEnds(chart) {
  if (chart.zoom) return chart.zoom.slice(2);
  const values = chart.series.flatMap(({ points }) => points.map((point) => point.y));
  const shown = chart.logarithmic ? values.filter((y) => y > 0).map(Math.log10) : [0, ...values];
  return shown.length ? [shown.reduce((a, b) => Math.min(a, b)), shown.reduce((a, b) => Math.max(a, b))] : [0, 1];
}

// Plotly would label 200 and 0.02 alike, as "2". Less than a decade is ticked at even steps.
function logarithmicTicks([low, high]) {
  if (high - low < 1) {
    const least = (10 ** high - 10 ** low || 10 ** high) / 8;
    const power = 10 ** Math.floor(Math.log10(least));
    return { tickformat: ",~r", tick0: 0, dtick: `L${power * [1, 2, 5, 10].find((first) => first * power >= least)}` };
  }
  const tickvals = [];
  for (let power = Math.max(Math.floor(low) - 1, -20); power <= Math.min(high + 1, 20); power++) {
    for (const first of high - low > 5 ? [1] : [1, 2, 5]) tickvals.push(Number(`${first}e${power}`));
  }
  return { tickvals, ticktext: tickvals.map(valueText) };
}

// The other workloads' points that this one's marker covers, in words.
function hiddenBy(chart, own, step, [low, high]) {
  const MARKER_SHARE = 0.02;
  const height = (y) => (chart.logarithmic ? Math.log10(y) : y);
  const isNear = (y) => y !== null && Math.abs(height(y) - height(own[step].y)) <= MARKER_SHARE * (high - low);
  const near = chart.series.filter(({ points }) => points !== own && isNear(points[step].y));
  return near.map(({ workload, points }) => `${workload.label}: ${valueText(points[step].y)}`);
}

function hoverText(first, hidden) {
  const MOST_LINES = 12;
  const rest = hidden.length > MOST_LINES ? [`and ${hidden.length - MOST_LINES} more, listed under the chart`] : [];
  return [first, ...hidden.slice(0, MOST_LINES), ...rest].map(plotlyText).join("<br>");
}

// With `caption` it is for saving: the notes go under it, and it grows to hold its whole legend.
function plotlyFigure(chart, colours, { caption = "", narrow = false, zooms = false }) {
  const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x"];
  const PATTERNS = ["", "/", ".", "x"];
  const LINE_PIXELS = 16;
  const LEGEND_LINE_PIXELS = 20;
  const ends = verticalEnds(chart);
  const steps = chart.byWorkload ? chart.series.map((each) => each.points[0]) : (chart.series[0]?.points ?? []);
  const numeric = steps.every((point) => typeof point.x === "number");
  // Zero, as in "no L2", has no place on a logarithmic axis, so it stands one step before the rest.
  const least = steps.find((point) => point.x > 0)?.x ?? 1;
  const place = (point, step) => {
    if (!numeric) return step;
    return chart.axis.geometric ? Math.log2(point.x || least / 2) : point.x;
  };
  const annotations = [];
  const data = chart.series.map(({ workload, points }, index) => {
    const round = Math.floor(index / colours.length);
    const color = workload.colour ?? colours[chart.byWorkload ? 0 : index % colours.length];
    const width = chart.byWorkload ? 0.8 : 0.8 / chart.series.length;
    const shift = numeric ? 0 : chart.byWorkload ? index : (index + 0.5) * width - 0.4;
    const x = points.map((point, step) => place(point, step) + shift);
    const hidden = points.map((_, step) => (numeric ? hiddenBy(chart, points, step, ends) : []));
    const trace = {
      name: plotlyText(workload.label),
      x,
      y: points.map((point) => point.y),
      hovertext: points.map((point, step) => hoverText(pointText(chart, workload, point), hidden[step])),
      customdata: hidden,
      hoverinfo: "text",
    };
    if (numeric) {
      const symbol = workload.isMean ? "star" : SYMBOLS[index % SYMBOLS.length] + (round % 2 ? "-open" : "");
      const line = workload.isMean ? { color, width: 3 } : { color, dash: ["solid", "dash", "dot", "dashdot"][round % 4] };
      return { ...trace, type: "scatter", mode: "lines+markers", connectgaps: false, cliponaxis: Boolean(chart.zoom), line, marker: { symbol, size: 8 } };
    }
    for (const at of x.filter((_, step) => points[step].y === null)) {
      annotations.push({ x: at, y: 0, yref: "paper", yanchor: "bottom", text: "missing", textangle: -90, showarrow: false });
    }
    const pattern = { shape: chart.byWorkload || workload.isMean ? "" : PATTERNS[round % PATTERNS.length] };
    return { ...trace, type: "bar", width, marker: { color, pattern } };
  });
  const lines = caption.match(/\S.{0,135}(?=\s|$)|\S+/g) ?? [];
  // A design's name has a line for each of its settings, or two for one with a long key.
  const labels = steps.map((point) => (chart.axis.key === "design" ? point.text.split(/, |(?<=\S{12}=)/) : [point.text]));
  const longest = Math.max(0, ...labels.flat().map((line) => line.length));
  const mostLines = Math.max(1, ...labels.map((label) => label.length));
  const turned = !numeric && steps.length * longest > (narrow ? 40 : 90);
  const below = turned ? 45 + 7 * Math.min(longest, 60) : 50 + LINE_PIXELS * mostLines;
  const legend = chart.byWorkload ? 0 : LEGEND_LINE_PIXELS * chart.series.length + 20;
  const tall = Math.max(350, caption ? legend : 0);
  if (lines.length) {
    const text = lines.map(plotlyText).join("<br>");
    const corner = { x: 0, y: 0, xref: "paper", yref: "paper", xanchor: "left", yanchor: "top" };
    annotations.push({ ...corner, yshift: -below, text, align: "left", font: { size: 11 }, showarrow: false });
  }
  const ticks = { tickvals: steps.map(place), ticktext: labels.map((label) => label.map(plotlyText).join("<br>")) };
  const layout = {
    height: 15 + tall + (narrow ? legend : 0) + below + (lines.length && LINE_PIXELS * lines.length + 10),
    margin: { t: 15 + (narrow ? legend : 0), r: 15, l: narrow ? 50 : 70, b: below + (lines.length && LINE_PIXELS * lines.length + 10) },
    font: { family: "system-ui, sans-serif", color: "#1c1c1c" },
    hoverlabel: { bgcolor: "#fff", font: { color: "#1c1c1c" }, align: "left" },
    hovermode: "closest",
    dragmode: zooms ? "zoom" : false,
    barmode: "overlay",
    showlegend: !chart.byWorkload,
    // Hiding a line by its legend would leave the saved rows unlike the chart.
    legend: { itemclick: false, itemdoubleclick: false, ...(narrow ? { x: 0, y: 1, yanchor: "bottom", maxheight: legend } : {}) },
    shapes: chart.baseline ? [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: 1, y1: 1, line: { width: 1, color: "#555" } }] : [],
    annotations,
    xaxis: {
      title: { text: turned || chart.byWorkload ? "" : plotlyText(chart.axis.title) },
      type: "linear",
      zeroline: false,
      showgrid: numeric,
      tickangle: turned ? -90 : numeric ? "auto" : 0,
      ticklabeloverflow: "allow",
      automargin: true,
      ...(numeric ? {} : { range: [-0.6, steps.length - 0.4] }),
      ...(chart.zoom ? { range: chart.zoom.slice(0, 2) } : {}),
      ...(numeric && !chart.axis.geometric && steps.length > 12 ? {} : ticks),
    },
    yaxis: {
      title: { text: plotlyText(chart.title) },
      type: chart.logarithmic ? "log" : "linear",
      ...(chart.logarithmic ? logarithmicTicks(ends) : {}),
      ...(chart.zoom ? { range: ends } : {}),
      rangemode: "tozero",
      automargin: true,
    },
  };
  return { data, layout };
}
