"""Whether the paper's conclusions survive a change of instruction set."""
