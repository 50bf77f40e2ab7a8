"""The data of the report's table of results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pkbench_analysis.render.browse import MEASUREMENTS, in_order, results_table
from pkbench_analysis.render.table import Table
from pkbench_analysis.report.grounds import Contents
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.wording import is_size, key_title

# Claims are judged on these too. They are shown only with the rows of a claim or a finding.
_OF_CLAIMS = ("loads", "stores", "stall_icache", "stall_dcache")


def results_data(rows: Sequence[Result], contents: Contents) -> tuple[Table, dict[str, Any]]:
    """The table, for its headings and notes, and what results.js fills it from."""
    rows = in_order(rows)
    further = _OF_CLAIMS if contents.claims else ()
    table = results_table(rows, also=further)
    columns = [replace(c, title=key_title(c.key)) if c.title == c.key else c for c in table.columns]
    numbers = {row.run_id: number for number, row in enumerate(rows)}
    return replace(table, columns=columns), {
        "columns": [
            {
                "key": column.key,
                "style": column.style,
                "isSize": is_size(column.key),
                "isCondition": column.key not in (*MEASUREMENTS, *further),
                "isFurther": column.key in further,
            }
            for column in columns
        ],
        "suites": {row.workload: row.suite for row in rows},
        "rows": [
            [round(value, 4) if isinstance(value, float) else value for value in line]
            for line in table.rows
        ],
        "grounds": {
            each.key: {
                "title": each.title,
                "rows": sorted(numbers[run] for run in each.run_ids & numbers.keys()),
            }
            for each in contents.grounds
        },
    }
