"""Build ARM workloads, time them over many caches, and store the results."""
