// The controls of the Explore view. Each changes the address, from which all is then drawn.
"use strict";
(() => {
  const data = JSON.parse(document.getElementById("explore-data").textContent);
  const part = (name) => document.getElementById(`explore-${name}`);
  const [metrics, axes, baselines, list, plot] = ["metric", "axis", "baseline", "workloads", "chart"].map(part);
  const narrow = matchMedia("(max-width: 40rem)");
  const touched = matchMedia("(pointer: coarse)");
  let chart;
  let cursor;

  // A zoom is of one chart, so any other change ends it.
  function change(changes) {
    address.change({ zoom: null, ...changes }, "explore");
    draw();
  }

  function fillGroups(select, options) {
    for (const [group, option] of options) {
      if (select.lastElementChild?.label !== group) {
        select.appendChild(document.createElement("optgroup")).label = group;
      }
      select.lastElementChild.append(option);
    }
  }

  function showConditions({ axis, slice }) {
    const box = part("conditions");
    if (chart?.axis !== axis) {
      box.replaceChildren(box.firstElementChild);
      box.hidden = !axis.conditions.length;
      for (const { key, title, choices } of axis.conditions) {
        const select = document.createElement("select");
        select.autocomplete = "off";
        select.append(...choices.map((text) => new Option(text, text)));
        select.addEventListener("change", () => change({ [`at.${key}`]: select.value }));
        box.appendChild(document.createElement("label")).append(`${title} `, select);
      }
    }
    box.querySelectorAll("select").forEach((select, place) => {
      select.value = slice.at[place];
    });
  }

  function showControls(view) {
    [metrics.value, axes.value] = [view.metric.key, view.axis.key];
    showConditions(view);
    baselines.replaceChildren(...(view.metric.inverseOf && view.baseline ? [] : [new Option("none", "")]));
    fillGroups(baselines, view.baselines.map((each) => [each.title, new Option(`${each.title}: ${each.text}`, each.name)]));
    baselines.value = view.baseline?.name ?? "";
    part("log").checked = view.logarithmic;
    part("pattern").value = address.get("workloads") ?? "";
    for (const option of list.options) option.selected = view.chosen.includes(Number(option.value));
    for (const kind of ["svg", "png", "csv"]) part(kind).disabled = !view.chosen.length;
    part("unzoom").hidden = !view.zoom;
  }

  function draw() {
    const view = viewOf(data, address);
    showControls(view);
    chart = chartOf(data, view);
    if (cursor) Plotly.Fx.unhover(plot);
    cursor = null;
    // Plotly takes a drag for a zoom, which on a phone would leave no way to scroll past the chart.
    const screen = { narrow: narrow.matches, zooms: !narrow.matches && !touched.matches };
    const figure = plotlyFigure(chart, data.colours, screen);
    plot.style.height = `${figure.layout.height}px`;
    Plotly.react(plot, figure.data, figure.layout, { displayModeBar: false, responsive: true, doubleClick: "autosize" });
    plot.setAttribute("aria-label", `${chart.title} against ${view.axis.title}`);
    part("value").textContent = "";
    part("missing").textContent = [...view.problems, view.chosen.length ? chart.warnings : "No workload is chosen."].join(" ");
    part("notes").textContent = chart.notes;
    showTable();
  }

  function showTable() {
    const table = part("table");
    const add = (row, tag, text) => {
      const cell = row.appendChild(document.createElement(tag));
      cell.textContent = text;
      cell.className = row.cells.length > 1 ? "number" : "";
    };
    table.replaceChildren();
    const head = table.createTHead().insertRow();
    const steps = (chart.series[0]?.points ?? []).map((point) => point.text);
    for (const text of ["Workload", ...(chart.byWorkload ? [chart.title] : steps)]) add(head, "th", text);
    const body = table.createTBody();
    for (const { workload, points } of chart.series) {
      const row = body.insertRow();
      add(row, "th", workload.label);
      for (const point of points) add(row, "td", valueText(point.y));
    }
  }

  function read(series, step, hidden = []) {
    const { workload, points } = chart.series[series];
    cursor = [series, step];
    const others = hidden.length ? `. Under it: ${hidden.join("; ")}` : "";
    part("value").textContent = `${chart.title} of ${pointText(chart, workload, points[step])}${others}`;
    return points[step];
  }

  function move(event) {
    const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
    const by = { ...moves, Home: [0, -1e9], End: [0, 1e9] }[event.key];
    if (!by || event.altKey || !chart.series.length) return;
    event.preventDefault();
    const [down, across] = chart.byWorkload ? [by[0] + by[1], 0] : by;
    const within = (place, count) => Math.max(0, Math.min(place, count - 1));
    const series = cursor ? within(cursor[0] + down, chart.series.length) : 0;
    const step = cursor ? within(cursor[1] + across, chart.series[0].points.length) : 0;
    Plotly.Fx.unhover(plot);
    if (read(series, step).y !== null) Plotly.Fx.hover(plot, [{ curveNumber: series, pointNumber: step }]);
  }

  function keepZoom(changes) {
    const keys = Object.keys(changes);
    if (keys.some((key) => key.endsWith(".autorange"))) change({});
    else if (keys.some((key) => key.includes(".range"))) {
      const ends = [...plot.layout.xaxis.range, ...plot.layout.yaxis.range];
      change({ zoom: ends.map((end) => Number(end.toPrecision(7))).join("_") });
    }
  }

  function fileName() {
    return `${chart.key}-${chart.axis.key}`.replace(/[^A-Za-z0-9]+/g, "-");
  }

  function saveImage(format) {
    const zoomed = chart.zoom ? "The axes are zoomed, so some points may be out of view." : "";
    const figure = plotlyFigure(chart, data.colours, { caption: `${chart.notes} ${chart.warnings} ${zoomed}` });
    const size = { width: 900, height: figure.layout.height, scale: format === "png" ? 3 : 1 };
    Plotly.downloadImage(figure, { format, filename: fileName(), ...size });
  }

  function saveRows() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([csvOf(chart)], { type: "text/csv" }));
    link.download = `${fileName()}.csv`;
    link.click();
  }

  fillGroups(metrics, data.metrics.map((metric) => [metric.group, new Option(metric.title, metric.key)]));
  axes.append(...data.axes.map((axis) => new Option(axis.title, axis.key)));
  fillGroups(list, data.workloads.map((workload, number) => [workload.group, new Option(workload.label, number)]));
  metrics.addEventListener("change", () => change({ metric: metrics.value }));
  axes.addEventListener("change", () => change({ against: axes.value }));
  baselines.addEventListener("change", () => change({ baseline: baselines.value || null }));
  part("log").addEventListener("change", (event) => change({ log: event.target.checked ? "1" : null }));
  list.addEventListener("change", () => {
    const names = [...list.selectedOptions].map((option) => data.workloads[option.value].name);
    change({ workloads: null, picked: JSON.stringify(names) });
  });
  part("pattern").addEventListener("input", (event) => change({ workloads: event.target.value || null, picked: null }));
  part("unzoom").addEventListener("click", () => change({}));
  plot.addEventListener("keydown", move);
  part("svg").addEventListener("click", () => saveImage("svg"));
  part("png").addEventListener("click", () => saveImage("png"));
  part("csv").addEventListener("click", saveRows);
  narrow.addEventListener("change", draw);
  address.follow(draw);
  plot.on("plotly_hover", ({ points: [point] }) => read(point.curveNumber, point.pointNumber, point.customdata));
  plot.on("plotly_relayout", keepZoom);
})();
