SELECT sweep_id, started_at, experiment, pkbench_version, command FROM sweeps ORDER BY sweep_id;
