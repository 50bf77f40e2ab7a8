SELECT {columns} FROM {view}
WHERE :workloads IS NULL OR workload IN (SELECT value FROM json_each(:workloads));
