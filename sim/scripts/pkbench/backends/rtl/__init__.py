"""The RTL backend: a point on the real core, under Verilator. docs/rtl.md has the rules."""
