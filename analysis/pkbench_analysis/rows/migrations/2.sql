ALTER TABLE programs ADD source_sha256 TEXT;
ALTER TABLE programs ADD env TEXT;
ALTER TABLE programs ADD replaces TEXT;

ALTER TABLE runs ADD icache_accesses INTEGER;
ALTER TABLE runs ADD dcache_accesses INTEGER;
ALTER TABLE runs ADD victim_hits INTEGER;
ALTER TABLE runs ADD prefetches INTEGER;
ALTER TABLE runs ADD icache_prefetches INTEGER;
ALTER TABLE runs ADD useful_prefetches INTEGER;
ALTER TABLE runs ADD l2_accesses INTEGER;
ALTER TABLE runs ADD l2_misses INTEGER;
ALTER TABLE runs ADD l2_writes INTEGER;
ALTER TABLE runs ADD scratchpad_accesses INTEGER;
ALTER TABLE runs ADD memory_read_bytes INTEGER;
ALTER TABLE runs ADD memory_write_bytes INTEGER;
ALTER TABLE runs ADD plugin_counters TEXT;
ALTER TABLE runs ADD notes TEXT;
CREATE INDEX runs_with_notes ON runs (program_row, notes) WHERE notes IS NOT NULL;

-- SQLite cannot lift a column's NOT NULL, so the table is made again.
CREATE TEMP TABLE old_machines AS SELECT * FROM machines;
DROP TABLE machines;
CREATE TABLE machines (
    machine_row         INTEGER PRIMARY KEY,
    machine_id          TEXT NOT NULL,
    machine_name        TEXT NOT NULL,
    icache_bytes        INTEGER NOT NULL,
    dcache_bytes        INTEGER NOT NULL,
    icache_ways         INTEGER NOT NULL,
    dcache_ways         INTEGER NOT NULL,
    -- These two are NULL where the L1s differ.
    line_bytes          INTEGER,
    replacement         TEXT,
    mem_latency         INTEGER NOT NULL,
    miss_penalty_cycles INTEGER NOT NULL,
    machine_json        TEXT NOT NULL,
    UNIQUE (machine_id, machine_name)
);
INSERT INTO machines SELECT * FROM old_machines;
DROP TABLE old_machines;

-- `results` selects every column of this view, so it follows.
DROP VIEW all_results;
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
    plugin_counters, source_sha256, env, replaces, notes
FROM runs
JOIN programs USING (program_row)
JOIN machines USING (machine_row);
