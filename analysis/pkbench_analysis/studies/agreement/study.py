"""The engine's errors against gem5, where a database has both backends' rows."""

from pkbench_analysis.studies.agreement.exhibits import from_rows
from pkbench_analysis.studies.entry import Entry

FIGURES = [Entry("gem5-agreement", from_rows, place=160)]
