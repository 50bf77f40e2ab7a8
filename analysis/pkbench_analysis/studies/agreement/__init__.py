"""The built-in engine's agreement with gem5."""
