-- What each run has of its own, then the keys of the program and the machine that it shares.
SELECT {columns}, program_row, machine_row
FROM {view} JOIN (SELECT run_id, program_row, machine_row FROM runs) USING (run_id)
WHERE :workloads IS NULL OR workload IN (SELECT value FROM json_each(:workloads));
