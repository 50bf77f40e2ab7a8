// Runs one random program on random machines for each seed. Any run may end in a Fault; none may
// upset a sanitizer, throw anything else, or give counts that cannot be true.
#include <sanitizer/common_interface_defs.h>

#include <cstdio>
#include <cstdlib>

#include "base/fault.hpp"
#include "fuzz/programs.hpp"
#include "simulation/simulation.hpp"

namespace pkbench::fuzz {
namespace {

u32 current_seed = 0;

void name_the_seed() { std::fprintf(stderr, "fuzz: failed at seed %u\n", current_seed); }

void require(bool holds, const char* what) {
    if (!holds) {
        std::fprintf(stderr, "fuzz: %s\n", what);
        std::abort();
    }
}

// Within the bounds of pkbench.machine.
timing::CoreConfig random_core(Dice& dice) {
    const u32 btb_entries = dice.pick({1, 8, 2048});
    return {.fetch_ahead = dice.pick({0, 1, 4, 16}),
            .load_use_cycles = dice.pick({1, 3, 32}),
            .multiply_cycles = dice.pick({1, 4, 32}),
            .mispredict_cycles = dice.pick({0, 1, 5, 64}),
            .counters = dice.pick({1, 16, 8192}),
            .btb_entries = btb_entries,
            .btb_ways = std::min(btb_entries, dice.pick({1, 4, 2048})),
            .tlb_entries = dice.pick({1, 3, 32, 4096}),
            .page_bytes = dice.pick({1024, 4096, 16 << 20}),
            .tlb_miss_cycles = dice.pick({0, 30, 10'000})};
}

std::vector<timing::MachineConfig> random_machines(Dice& dice) {
    const auto geometry = [&] {
        return timing::Geometry{dice.pick({1, 1, 2, 64}), dice.pick({1, 2, 3, 32, 300})};
    };
    std::vector<timing::MachineConfig> machines(dice.pick({1, 2, 12}));
    for (std::size_t index = 0; index < machines.size(); ++index) {
        timing::MachineConfig& machine = machines[index];
        machine = machines[index - (index > 0 ? 1 : 0)];
        if (index == 0 || dice.one_in(10)) {
            machine.core = random_core(dice);
        }
        if (index == 0 || dice.one_in(10)) {
            machine.style = {dice.pick({16, 32, 64, 128}), timing::Replacement(dice.below(3)), 1};
        }
        machine.icache = geometry();
        machine.dcache = geometry();
        machine.miss_penalty_cycles = dice.pick({0, 1, 38, 10'000});
    }
    return machines;
}

void check(Request request, const Result& result) {
    const timing::Counters& c = result.counters.back();
    require(c.instructions <= request.max_instructions, "ran past the instruction limit");
    require(c.instructions == c.mix_alu + c.mix_multiply + c.mix_load + c.mix_store + c.mix_branch,
            "the classes do not add up to the instructions");
    require(c.loads + c.stores <= 16 * c.instructions && c.multiplies <= c.instructions &&
                c.mispredicts <= c.branches && c.writebacks <= c.dcache_misses,
            "a count is out of bounds");
    require(result.output.standard_output.size() + result.output.standard_error.size() <=
                request.launch.max_output_bytes,
            "wrote past the output limit");

    request.machines = {request.machines.back()};
    request.profile = false;
    const Result alone = simulate(request, [] {});
    for (const auto& [name, field] : timing::kCounterFields) {
        require(alone.counters[0].*field == c.*field, name);
    }
}

// How the run ended, without its numbers.
std::string run(u32 seed) {
    Dice dice(seed);
    std::vector<u32> places;
    Request request;
    request.launch = random_program(dice, places);
    request.machines = random_machines(dice);
    request.max_instructions = 100'000;
    request.profile = dice.one_in(4);
    if (dice.one_in(4)) {
        request.region = {places[dice.below(places.size())], places[dice.below(places.size())]};
    }
    std::optional<Result> result;
    try {
        result = simulate(request, [] {});
    } catch (const Fault& fault) {
        const std::string cause = fault.what();
        return cause.substr(0, cause.find_first_of("0123456789"));
    }
    check(request, *result);
    return "finished";
}

} // namespace
} // namespace pkbench::fuzz

extern "C" const char* __asan_default_options() {
    return "handle_abort=1:quarantine_size_mb=32:malloc_context_size=2";
}
extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1:abort_on_error=1"; }

int main(int argc, char** argv) {
    using namespace pkbench::fuzz;
    require(argc == 3, "usage: fuzz FIRST_SEED COUNT");
    __sanitizer_set_death_callback(name_the_seed);
    const auto first = static_cast<pkbench::u32>(std::stoul(argv[1]));
    const auto count = static_cast<pkbench::u32>(std::stoul(argv[2]));
    std::map<std::string, unsigned> endings;
    for (current_seed = first; current_seed - first < count; ++current_seed) {
        ++endings[run(current_seed)];
    }
    for (const auto& [ending, runs] : endings) {
        std::printf("%7u %s\n", runs, ending.c_str());
    }
    require(count < 100 || endings["finished"] > count / 10, "too few programs reached their end");
}
