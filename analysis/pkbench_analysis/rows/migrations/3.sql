ALTER TABLE runs ADD allowed TEXT;
ALTER TABLE runs ADD late_prefetches INTEGER;
ALTER TABLE programs ADD old_program INTEGER;
ALTER TABLE programs ADD variant TEXT NOT NULL DEFAULT 'plain';
ALTER TABLE failures ADD variant TEXT NOT NULL DEFAULT 'plain';
ALTER TABLE machines ADD overridden TEXT;
ALTER TABLE machines ADD old_plugin INTEGER;

-- A backend may be unable to split the stalls. SQLite's manual gives this way to loosen constraints,
-- which unlike a new table keeps whatever a user has added to this one.
ALTER TABLE runs ADD stall_unsplit INTEGER;
ALTER TABLE runs ADD stall_accelerator INTEGER;
PRAGMA writable_schema = ON;
UPDATE sqlite_master SET sql = replace(replace(replace(replace(sql,
    'stall_icache       INTEGER NOT NULL', 'stall_icache       INTEGER'),
    'stall_dcache       INTEGER NOT NULL', 'stall_dcache       INTEGER'),
    'stall_core         INTEGER NOT NULL', 'stall_core         INTEGER'),
    'stall_icache + stall_dcache + stall_core', 'coalesce(stall_unsplit, 0) + coalesce(stall_accelerator, 0)
            + coalesce(stall_icache, 0) + coalesce(stall_dcache, 0) + coalesce(stall_core, 0)')
WHERE type = 'table' AND name = 'runs';
PRAGMA writable_schema = RESET;

-- What a bundle needs of each sweep, and of each command that drew figures. `step` is JSON.
CREATE TABLE recorded_steps (
    step_id  INTEGER PRIMARY KEY,
    sweep_id INTEGER UNIQUE REFERENCES sweeps,
    drawing  TEXT UNIQUE,
    step     TEXT NOT NULL
);

-- The user's files that the steps read.
CREATE TABLE recorded_files (
    sha256  TEXT PRIMARY KEY,
    content BLOB NOT NULL
);

-- The version of each plug-in that was swept last.
CREATE TABLE swept_plugins (
    name   TEXT PRIMARY KEY,
    source TEXT NOT NULL
);

-- A point now has a variant, and SQLite cannot alter a primary key.
DROP VIEW results;
DROP VIEW all_results;
ALTER TABLE latest RENAME TO latest_of_format_2;
CREATE TABLE latest (
    workload   TEXT NOT NULL,
    build      TEXT NOT NULL,
    region     TEXT NOT NULL,
    seed       INTEGER NOT NULL,
    backend    TEXT NOT NULL,
    machine_id TEXT NOT NULL,
    variant    TEXT NOT NULL DEFAULT 'plain',
    run_id     INTEGER NOT NULL UNIQUE REFERENCES runs,
    sweep_id   INTEGER REFERENCES sweeps,
    PRIMARY KEY (workload, build, region, seed, backend, machine_id, variant)
) WITHOUT ROWID;
INSERT INTO latest (workload, build, region, seed, backend, machine_id, run_id)
SELECT * FROM latest_of_format_2;
DROP TABLE latest_of_format_2;

CREATE VIEW all_results AS
SELECT
    run_id, workload, suite, build, cflags, region, seed, backend, backend_version, elf_sha256,
    machine_id, icache_bytes, dcache_bytes, icache_ways, dcache_ways, line_bytes, replacement,
    mem_latency, miss_penalty_cycles,
    instructions, loads, stores, multiplies, branches, mispredicts, cycles,
    1.0 * cycles / instructions AS cpi,
    icache_misses, dcache_misses, writebacks, tlb_misses,
    1000.0 * icache_misses / instructions AS icache_mpki,
    1000.0 * dcache_misses / instructions AS dcache_mpki,
    stall_icache, stall_dcache, stall_tlb, stall_branch, stall_core,
    mix_unit, mix_alu, mix_multiply, mix_load, mix_store, mix_branch,
    peak_stack_bytes, peak_heap_bytes,
    file_bytes, text_bytes, data_bytes, library_code_bytes, app_source_lines, library_source_lines,
    app_static_instructions, library_static_instructions,
    family, description, security_bits, tags, compiler, libraries, inputs, stdin_sha256, argv,
    machine_name, machine_json, artifacts, sweep_id, created_at,
    icache_accesses, dcache_accesses, victim_hits, prefetches, icache_prefetches, useful_prefetches,
    l2_accesses, l2_misses, l2_writes, scratchpad_accesses, memory_read_bytes, memory_write_bytes,
    plugin_counters, source_sha256, env, replaces, notes, allowed, late_prefetches,
    overridden, old_program, old_plugin, variant, stall_unsplit, stall_accelerator
FROM runs
JOIN programs USING (program_row)
JOIN machines USING (machine_row);

CREATE VIEW results AS
SELECT * FROM all_results
WHERE EXISTS (SELECT 1 FROM latest WHERE latest.run_id = all_results.run_id);
