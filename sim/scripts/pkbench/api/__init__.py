"""pkbench from Python."""
