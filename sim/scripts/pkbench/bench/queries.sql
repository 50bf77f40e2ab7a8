-- name: copy
-- The programs and runs of the first sweep again, with a number after each workload's name.
PRAGMA synchronous = OFF;
BEGIN;
CREATE TEMP TABLE more_programs AS SELECT * FROM programs WHERE program_row < 100;
UPDATE more_programs SET
    program_row = program_row + 100 * {number},
    digest = digest || '-{number}',
    workload = workload || '-{number}';
INSERT INTO programs SELECT * FROM more_programs;

CREATE TEMP TABLE more_runs AS SELECT * FROM runs WHERE program_row < 100 ORDER BY run_id;
UPDATE more_runs SET
    run_id = run_id + (SELECT max(run_id) FROM runs),
    program_row = program_row + 100 * {number};
INSERT INTO runs SELECT * FROM more_runs;

INSERT INTO latest (workload, build, region, seed, backend, machine_id, variant, run_id)
SELECT workload, build, region, seed, backend, machine_id, variant, run_id
FROM more_runs JOIN programs USING (program_row) JOIN machines USING (machine_row);
DROP TABLE more_programs;
DROP TABLE more_runs;
COMMIT;

-- name: count
SELECT count(*) FROM latest;
