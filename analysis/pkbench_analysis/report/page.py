"""Filling the report's template."""

import base64
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2

from pkbench_analysis.exhibits import Made, Skipped
from pkbench_analysis.render import escaping
from pkbench_analysis.render.browse import MEASUREMENTS, in_order, results_table
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.report.explore import explore_data
from pkbench_analysis.report.methods import Installed, methods
from pkbench_analysis.report.provenance import provenance
from pkbench_analysis.rows.database import failures_text
from pkbench_analysis.rows.result import Result


def report_html(
    rows: Sequence[Result], database: Path, made: Sequence[Made], installed: Installed | None = None
) -> str:
    """One page that loads nothing else. `made` is of these rows, and drawn in FORMATS."""
    tables = [each for each in made if isinstance(each, Table)]
    results = results_table(in_order(rows))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["data_url"] = _data_url
    environment.filters["latex"] = escaping.latex
    return environment.get_template("page.html").render(
        database=database.name,
        workloads=len({row.workload for row in rows}),
        failures=failures_text(database),
        findings=[each for each in made if isinstance(each, Finding)],
        claims=[table for table in tables if table.name == "claims"],
        plots=[each for each in made if isinstance(each, Drawing)],
        tables=[table for table in tables if table.name != "claims"],
        skipped=[each for each in made if isinstance(each, Skipped)],
        results=results,
        results_data={
            "styles": [column.style for column in results.columns],
            "conditions": len(results.columns) - len(MEASUREMENTS),
            "suites": {row.workload: row.suite for row in rows},
            "rows": [
                [round(value, 4) if isinstance(value, float) else value for value in line]
                for line in results.rows
            ],
        },
        explore=explore_data(rows),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
        methods=methods(rows, database, installed),
        provenance=provenance(rows, database),
    )


def _data_url(plot: Drawing, suffix: str) -> str:
    kind = {"svg": "image/svg+xml", "csv": "text/csv"}[suffix]
    return f"data:{kind};base64,{base64.b64encode(plot.files[suffix]).decode()}"
