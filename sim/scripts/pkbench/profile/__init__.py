"""Where one program's misses and stalls come from, on one machine."""
