"""`pkbench report`."""

from pkbench.api.options import DrawOptions
from pkbench.api.publishing import write_report
from pkbench.cli.pricing import Energy, priced


def command(asked: DrawOptions, energy: Energy = None) -> None:
    """Write one HTML page that opens offline: findings, figures, a chart to explore, methods."""
    with priced(energy):
        print(f"Report: {write_report(asked).resolve()}")
