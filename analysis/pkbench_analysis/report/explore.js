// The controls of the Explore view.
"use strict";
(() => {
  const FIRST_WORKLOADS = 5;
  const data = JSON.parse(document.getElementById("explore-data").textContent);
  const part = (name) => document.getElementById(`explore-${name}`);
  const [metrics, axes, list, plot] = ["metric", "axis", "workloads", "chart"].map(part);
  // The reader's choices of conditions, by title, with the latest last.
  const choices = new Map();
  let workloadsChosen = false;
  let chart;
  let cursor;

  function showConditions(axis) {
    const box = part("conditions");
    box.replaceChildren(box.firstElementChild);
    box.hidden = !axis.conditions.length;
    for (const { title, choices: texts } of axis.conditions) {
      const select = document.createElement("select");
      select.append(...texts.map((text) => new Option(text, text)));
      select.addEventListener("change", () => {
        choices.delete(title);
        choices.set(title, select.value);
        draw();
      });
      box.appendChild(document.createElement("label")).append(`${title} `, select);
    }
  }

  function choose(numbers) {
    for (const option of list.options) option.selected = numbers.includes(Number(option.value));
  }

  function warnings() {
    const zero = chart.series.some(({ points }) => points.some((point) => point.y === 0));
    const hidden = zero && part("log").checked ? "A logarithmic axis does not show the zeros." : "";
    return [missingText(chart), hidden].filter(Boolean).join(" ");
  }

  function draw() {
    const axis = data.axes[axes.selectedIndex];
    const slice = nearestSlice(axis, choices);
    part("conditions").querySelectorAll("select").forEach((select, place) => {
      select.value = slice.at[place];
    });
    if (!workloadsChosen) {
      const rows = [...rowsOfSlice(data, slice)].sort((a, b) => b[1].size - a[1].size || a[0] - b[0]);
      choose(rows.slice(0, FIRST_WORKLOADS).map(([workload]) => workload));
    }
    const chosen = [...list.selectedOptions].map((option) => Number(option.value));
    chart = chartOf(data, axis, slice, data.metrics[metrics.selectedIndex], chosen);
    if (cursor) Plotly.Fx.unhover(plot);
    cursor = null;
    const figure = plotlyFigure(chart, data.colours, part("log").checked);
    Plotly.react(plot, figure.data, figure.layout, { displayModeBar: false, responsive: true });
    plot.setAttribute("aria-label", `${chart.metric.title} against ${axis.title}`);
    part("value").textContent = "";
    part("missing").textContent = chosen.length ? warnings() : "No workload is chosen.";
    part("notes").textContent = chart.notes;
    for (const kind of ["svg", "png", "csv"]) part(kind).disabled = !chosen.length;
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
    for (const text of ["Workload", ...(chart.byWorkload ? [chart.metric.title] : steps)]) add(head, "th", text);
    const body = table.createTBody();
    for (const { workload, points } of chart.series) {
      const row = body.insertRow();
      add(row, "th", workload.label);
      for (const point of points) add(row, "td", valueText(point.y));
    }
  }

  function read(series, step) {
    const { workload, points } = chart.series[series];
    cursor = [series, step];
    part("value").textContent = `${chart.metric.title} of ${pointText(chart, workload, points[step])}`;
    return points[step];
  }

  function move(event) {
    const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
    const by = { ...moves, Home: [0, -1e9], End: [0, 1e9] }[event.key];
    if (!by || !chart.series.length) return;
    event.preventDefault();
    const [down, across] = chart.byWorkload ? [by[0] + by[1], 0] : by;
    const within = (place, count) => Math.max(0, Math.min(place, count - 1));
    const series = cursor ? within(cursor[0] + down, chart.series.length) : 0;
    const step = cursor ? within(cursor[1] + across, chart.series[0].points.length) : 0;
    Plotly.Fx.unhover(plot);
    if (read(series, step).y !== null) Plotly.Fx.hover(plot, [{ curveNumber: series, pointNumber: step }]);
  }

  function fileName() {
    return `${chart.metric.key}-${chart.axis.key}`.replace(/[^A-Za-z0-9]+/g, "-");
  }

  function saveImage(format) {
    const figure = plotlyFigure(chart, data.colours, part("log").checked, `${chart.notes} ${warnings()}`);
    const size = { width: 900, height: figure.layout.height, scale: format === "png" ? 3 : 1 };
    Plotly.downloadImage(figure, { format, filename: fileName(), ...size });
  }

  function saveRows() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([csvOf(chart)], { type: "text/csv" }));
    link.download = `${fileName()}.csv`;
    link.click();
  }

  metrics.append(...data.metrics.map((metric) => new Option(metric.title, metric.key)));
  axes.append(...data.axes.map((axis) => new Option(axis.title, axis.key)));
  data.workloads.forEach((workload, number) => {
    if (list.lastChild?.label !== workload.group) {
      list.appendChild(document.createElement("optgroup")).label = workload.group;
    }
    list.lastChild.append(new Option(workload.label, number));
  });
  metrics.addEventListener("change", draw);
  part("log").addEventListener("change", draw);
  axes.addEventListener("change", () => {
    showConditions(data.axes[axes.selectedIndex]);
    draw();
  });
  list.addEventListener("change", () => {
    workloadsChosen = true;
    draw();
  });
  part("pattern").addEventListener("input", (event) => {
    workloadsChosen = Boolean(event.target.value.trim());
    choose(matchingWorkloads(data, event.target.value));
    draw();
  });
  plot.addEventListener("keydown", move);
  part("svg").addEventListener("click", () => saveImage("svg"));
  part("png").addEventListener("click", () => saveImage("png"));
  part("csv").addEventListener("click", saveRows);
  showConditions(data.axes[0]);
  draw();
  plot.on("plotly_hover", ({ points }) => read(points[0].curveNumber, points[0].pointNumber));
})();
