SELECT DISTINCT workload, suite FROM {view};
