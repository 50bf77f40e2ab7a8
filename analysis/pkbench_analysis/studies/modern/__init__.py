"""Figures and tables of the modern suite. Each is of one operation: the kernel region."""
