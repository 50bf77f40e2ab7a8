"""The energy and area of a memory system, from stored counts. docs/energy.md has the method."""
