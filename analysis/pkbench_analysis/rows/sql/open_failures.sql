-- The last failure of each workload, build, region, seed and backend that no sweep has made good:
-- one of its machines still has no result.
SELECT workload, build, region, seed, backend, reason
FROM failures
WHERE failure_id IN (
    SELECT max(failure_id) FROM failures GROUP BY workload, build, region, seed, backend
)
AND EXISTS (
    SELECT 1 FROM json_each(failures.machine_ids) AS machine
    WHERE NOT EXISTS (
        SELECT 1 FROM latest
        WHERE (workload, build, region, seed, backend, machine_id) = (
            failures.workload, failures.build, failures.region, failures.seed, failures.backend,
            machine.value
        )
    )
)
ORDER BY workload, build, region, seed, backend;
