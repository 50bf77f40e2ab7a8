"""Queries, figures, tables and reports, drawn from a results database alone."""
