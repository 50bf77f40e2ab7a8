"""Filling the report's template."""

import base64
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import jinja2

from pkbench_analysis.exhibits import Made, Skipped
from pkbench_analysis.render import escaping
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.report.explore import explore_data
from pkbench_analysis.report.grounds import contents
from pkbench_analysis.report.methods import Installed, methods
from pkbench_analysis.report.provenance import provenance
from pkbench_analysis.report.results import results_data
from pkbench_analysis.rows.database import failures_text
from pkbench_analysis.rows.result import Result


def report_html(
    rows: Sequence[Result],
    database: Path,
    made: Mapping[str, Sequence[Made]],
    installed: Installed | None = None,
) -> str:
    """One page that loads nothing else. `made` is by maker, of these rows and in FORMATS."""
    parts = contents(rows, made)
    results, listed = results_data(rows, parts)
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
        contents=parts,
        skipped=[each for own in made.values() for each in own if isinstance(each, Skipped)],
        results=results,
        results_data=listed,
        explore=explore_data(rows),
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8"),
        methods=methods(rows, database, installed),
        provenance=provenance(rows, database),
    )


def _data_url(plot: Drawing, suffix: str) -> str:
    kind = {"svg": "image/svg+xml", "csv": "text/csv"}[suffix]
    return f"data:{kind};base64,{base64.b64encode(plot.files[suffix]).decode()}"
