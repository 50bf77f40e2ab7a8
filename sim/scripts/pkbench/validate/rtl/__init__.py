"""Holding the engine's RISC-V cores to their RTL. docs/rtl.md has the method."""
