"""How much cache a set of workloads needs."""
