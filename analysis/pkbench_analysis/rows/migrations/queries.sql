-- name: allow_what_was_noted
-- Format 2 stored these runs with only a note, in these words.
WITH signs (kind, words) AS (
    VALUES
        ('does-not-fit', 'would not fit the chip'),
        ('empty-region', 'the region is implausibly short'),
        ('empty-stdin', 'the program read standard input, which was empty'),
        ('gem5-differs', 'instructions, and the engine'),
        ('gem5-differs', 'is not its output on the engine'),
        ('lost-output', 'the program could not create'),
        ('missing-input', 'the program could not open'),
        ('missing-input', 'where you have files that it was not given')
)
UPDATE runs SET allowed = (SELECT group_concat(DISTINCT kind) FROM signs WHERE instr(notes, words))
WHERE notes IS NOT NULL;

-- name: note_old_pgp
-- The first release had other programs under the pgp stand-ins' names, with no `revision` tag.
UPDATE runs SET notes = coalesce(notes || char(10), '')
    || 'this is the old pgp stand-in, which is unlike both the original and the present one'
WHERE program_row IN (
    SELECT program_row FROM programs
    WHERE suite = 'mibench-like' AND family = 'pgp' AND replaces IS NULL
        AND json_extract(tags, '$.revision') IS NULL
);

-- name: rename_old_pgp_points
UPDATE latest SET workload = workload || ' (old)'
WHERE run_id IN (
    SELECT run_id FROM programs JOIN runs USING (program_row)
    WHERE suite = 'mibench-like' AND family = 'pgp' AND replaces IS NULL
        AND json_extract(tags, '$.revision') IS NULL
);

-- name: rename_old_pgp
UPDATE programs SET workload = workload || ' (old)', family = 'pgp (old)'
WHERE suite = 'mibench-like' AND family = 'pgp' AND replaces IS NULL
    AND json_extract(tags, '$.revision') IS NULL;

-- name: correct_mbed_tls
-- Rows had the version of the crate that carries the library. Mbed TLS itself has no 2.28.15.
UPDATE programs SET libraries = replace(libraries, '"mbedtls": "2.28.15"', '"mbedtls": "2.28.10"')
WHERE instr(libraries, '"mbedtls": "2.28.15"');

-- name: left_behind
-- For programs with no digest of their sources: each binary that was last swept before another
-- build of its workload got a new one, and that other build.
WITH binaries AS (
    SELECT
        workload, build, cflags, compiler, libraries, elf_sha256,
        min(sweep_id) AS since, max(sweep_id) AS until,
        max(EXISTS (SELECT 1 FROM latest WHERE latest.run_id = runs.run_id)) AS is_current
    FROM programs CROSS JOIN runs USING (program_row)
    WHERE build <> 'prebuilt'
        AND workload IN (SELECT workload FROM programs WHERE source_sha256 IS NULL)
        AND workload IN (
            SELECT workload FROM programs
            GROUP BY workload, build HAVING count(DISTINCT elf_sha256) > 1
        )
    GROUP BY workload, build, cflags, compiler, libraries, elf_sha256
)
SELECT behind.workload, behind.elf_sha256, new.build
FROM binaries AS old
JOIN binaries AS new USING (workload, build, cflags, compiler, libraries)
JOIN binaries AS behind ON behind.workload = new.workload AND behind.build <> new.build
WHERE new.is_current AND old.since < new.since AND behind.until < new.since
    -- A binary that itself replaced one, after the old one's last sweep, is of the same edit.
    AND NOT (behind.since > old.until AND EXISTS (
        SELECT 1 FROM binaries AS earlier
        WHERE (earlier.workload, earlier.build) = (behind.workload, behind.build)
            AND earlier.since < behind.since
    ));

-- name: note_left_behind
UPDATE runs SET notes = coalesce(notes || char(10), '') || (
    SELECT 'The ' || build || ' build was swept before the binary of ' || :changed
        || ' changed, so it may be another version of the program; sweep it again.'
    FROM programs WHERE programs.program_row = runs.program_row
)
WHERE program_row IN (
    SELECT program_row FROM programs
    WHERE workload = :name AND elf_sha256 = :elf AND source_sha256 IS NULL
);

-- name: unversioned
-- The programs that `results` holds, of each workload that has one with no digest of its sources.
SELECT
    program_row, workload, suite, build, seed, cflags, elf_sha256, argv, inputs, stdin_sha256,
    app_source_lines
FROM programs
WHERE workload IN (SELECT workload FROM programs WHERE source_sha256 IS NULL) AND EXISTS (
    SELECT 1 FROM runs JOIN latest USING (run_id) WHERE runs.program_row = programs.program_row
)
ORDER BY workload, program_row;

-- name: set_version
UPDATE programs SET source_sha256 = ? WHERE program_row = ? AND source_sha256 IS NULL;
