-- name: add_sweep
INSERT INTO sweeps (experiment, command, pkbench_version)
VALUES (:experiment, :command, :pkbench_version);

-- name: add_program
INSERT INTO programs (
    digest, workload, suite, family, description, security_bits, tags, build, cflags, compiler,
    libraries, seed, elf_sha256, argv, inputs, stdin_sha256, expect_exit, file_bytes, text_bytes,
    data_bytes, library_code_bytes, app_source_lines, library_source_lines,
    app_static_instructions, library_static_instructions
) VALUES (
    :digest, :workload, :suite, :family, :description, :security_bits, :tags, :build, :cflags,
    :compiler, :libraries, :seed, :elf_sha256, :argv, :inputs, :stdin_sha256, :expect_exit,
    :file_bytes, :text_bytes, :data_bytes, :library_code_bytes, :app_source_lines,
    :library_source_lines, :app_static_instructions, :library_static_instructions
) ON CONFLICT DO NOTHING;

-- name: add_machine
INSERT INTO machines (
    machine_id, machine_name, icache_bytes, dcache_bytes, icache_ways, dcache_ways, line_bytes,
    replacement, mem_latency, miss_penalty_cycles, machine_json
) VALUES (
    :machine_id, :machine_name, :icache_bytes, :dcache_bytes, :icache_ways, :dcache_ways,
    :line_bytes, :replacement, :mem_latency, :miss_penalty_cycles, :machine_json
) ON CONFLICT DO NOTHING;

-- name: add_run
-- Another sweep may have stored the same run meanwhile. The first one stands.
INSERT INTO runs (
    sweep_id, program_row, machine_row, region, backend, backend_version, memory_limit_bytes,
    instructions, loads, stores, multiplies, branches, mispredicts, cycles, icache_misses,
    dcache_misses, writebacks, tlb_misses, stall_icache, stall_dcache, stall_tlb, stall_branch,
    stall_core, mix_unit, mix_alu, mix_multiply, mix_load, mix_store, mix_branch,
    peak_stack_bytes, peak_heap_bytes, artifacts
) VALUES (
    :sweep_id,
    (SELECT program_row FROM programs WHERE digest = :digest),
    (SELECT machine_row FROM machines
     WHERE machine_id = :machine_id AND machine_name = :machine_name),
    :region, :backend, :backend_version, :memory_limit_bytes,
    :instructions, :loads, :stores, :multiplies, :branches, :mispredicts, :cycles, :icache_misses,
    :dcache_misses, :writebacks, :tlb_misses, :stall_icache, :stall_dcache, :stall_tlb,
    :stall_branch, :stall_core, :mix_unit, :mix_alu, :mix_multiply, :mix_load, :mix_store,
    :mix_branch, :peak_stack_bytes, :peak_heap_bytes, :artifacts
) ON CONFLICT DO NOTHING;

-- name: find_run
SELECT run_id
FROM runs
JOIN programs USING (program_row)
JOIN machines USING (machine_row)
WHERE digest = :digest AND region = :region AND backend = :backend
    AND backend_version = :backend_version AND memory_limit_bytes = :memory_limit_bytes
    AND machine_id = :machine_id AND machine_name = :machine_name;

-- name: make_latest
INSERT INTO latest (workload, build, region, seed, backend, machine_id, run_id)
VALUES (:workload, :build, :region, :seed, :backend, :machine_id, :run_id)
ON CONFLICT (workload, build, region, seed, backend, machine_id)
DO UPDATE SET run_id = excluded.run_id WHERE run_id <> excluded.run_id;

-- name: withdraw
DELETE FROM latest
WHERE workload = :workload AND build = :build AND region = :region AND seed = :seed
    AND backend = :backend AND machine_id IN (SELECT value FROM json_each(:machine_ids));

-- name: outdated
SELECT count(*)
FROM latest
JOIN runs USING (run_id)
JOIN programs USING (program_row)
WHERE latest.workload = :workload AND latest.build = :build AND latest.seed = :seed
    -- Naming the regions lets the search use the whole primary key.
    AND latest.region IN ('whole', 'kernel') AND latest.backend = :backend
    AND (backend_version, elf_sha256, argv, inputs, stdin_sha256)
        IS NOT (:backend_version, :elf_sha256, :argv, :inputs, :stdin_sha256);

-- name: add_failure
INSERT INTO failures (
    sweep_id, workload, build, region, seed, backend, backend_version, elf_sha256, machine_ids,
    reason
) VALUES (
    :sweep_id, :workload, :build, :region, :seed, :backend, :backend_version, :elf_sha256,
    :machine_ids, :reason
);

-- name: measures
SELECT
    suite, family, workload, build, region, seed, machine_json, instructions, cpi, icache_mpki,
    dcache_mpki, 100.0 * (stall_icache + stall_dcache) / cycles AS memory_stall_percent
FROM json_each(:run_ids) AS wanted
CROSS JOIN all_results ON run_id = wanted.value;
