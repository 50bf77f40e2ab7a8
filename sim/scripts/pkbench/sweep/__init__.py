"""Planning, building, simulating, checking and storing many points at once."""
