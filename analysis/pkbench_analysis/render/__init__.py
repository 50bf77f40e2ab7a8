"""Plots, tables and exports, and their file formats."""
