"""Holding the built-in engine to a reference."""
