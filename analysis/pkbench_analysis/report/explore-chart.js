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

// With `caption`, the notes go under the chart, so that a saved one keeps its conditions.
function plotlyFigure(chart, colours, logarithmic, caption = "") {
  const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x"];
  const PATTERNS = ["", "/", ".", "x"];
  const LINE_PIXELS = 16;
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
    const trace = {
      name: plotlyText(workload.label),
      x,
      y: points.map((point) => point.y),
      hovertext: points.map((point) => plotlyText(pointText(chart, workload, point))),
      hoverinfo: "text",
    };
    if (numeric) {
      const symbol = SYMBOLS[index % SYMBOLS.length] + (round % 2 ? "-open" : "");
      const line = { color, dash: ["solid", "dash", "dot", "dashdot"][round % 4] };
      return { ...trace, type: "scatter", mode: "lines+markers", connectgaps: false, cliponaxis: false, line, marker: { symbol, size: 8 } };
    }
    for (const at of x.filter((_, step) => points[step].y === null)) {
      annotations.push({ x: at, y: 0, yref: "paper", yanchor: "bottom", text: "missing", textangle: -90, showarrow: false });
    }
    const pattern = { shape: chart.byWorkload ? "" : PATTERNS[round % PATTERNS.length] };
    return { ...trace, type: "bar", width, marker: { color, pattern } };
  });
  const lines = caption.match(/\S.{0,135}(?=\s|$)|\S+/g) ?? [];
  const below = chart.byWorkload ? 130 : 55;
  if (lines.length) {
    const text = lines.map(plotlyText).join("<br>");
    const corner = { x: 0, y: 0, xref: "paper", yref: "paper", xanchor: "left", yanchor: "top" };
    annotations.push({ ...corner, yshift: -below, text, align: "left", font: { size: 11 }, showarrow: false });
  }
  const ticks = { tickvals: steps.map(place), ticktext: steps.map((point) => plotlyText(point.text)) };
  const layout = {
    height: 420 + (lines.length && LINE_PIXELS * lines.length + 10),
    margin: { t: 15, r: 15, l: 70, b: below + (lines.length && LINE_PIXELS * lines.length + 10) },
    font: { family: "system-ui, sans-serif", color: "#1c1c1c" },
    hovermode: "closest",
    barmode: "overlay",
    showlegend: !chart.byWorkload,
    // Hiding a line by its legend would leave the saved rows unlike the chart.
    legend: { itemclick: false, itemdoubleclick: false },
    annotations,
    xaxis: {
      title: { text: chart.byWorkload ? "" : plotlyText(chart.axis.title) },
      type: "linear",
      zeroline: false,
      showgrid: numeric,
      tickangle: chart.byWorkload && steps.length > 5 ? -90 : "auto",
      ticklabeloverflow: "allow",
      automargin: true,
      ...(numeric ? {} : { range: [-0.6, steps.length - 0.4] }),
      ...(numeric && !chart.axis.geometric && steps.length > 12 ? {} : ticks),
    },
    yaxis: {
      title: { text: plotlyText(chart.metric.title) },
      type: logarithmic ? "log" : "linear",
      rangemode: "tozero",
      automargin: true,
    },
  };
  return { data, layout };
}
