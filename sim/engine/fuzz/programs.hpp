// Random programs that mostly keep running: wholly random words would fault within a few. Each
// instruction set writes its own, in the folder fuzz/ within its own.
#pragma once

#include "fuzz/dice.hpp"
#include "fuzz/machines.hpp"
#include "simulation/simulation.hpp"

namespace pkbench::fuzz {

// An object of this type registers a kind of program, which gets `share` of the seeds.
struct ProgramKind {
    // Sets the request's program and instruction set, and gives machines that can run it.
    using Make = std::vector<Machine> (*)(Dice& dice, Request& request);

    ProgramKind(const char* name, u32 share, Make make) noexcept {
        for (u32 each = 0; each < share; ++each) {
            all().emplace(name, make);
        }
    }

    // In order of name, so that a seed does not depend on the order of linking.
    static std::multimap<std::string, Make>& all() {
        static std::multimap<std::string, Make> kinds;
        return kinds;
    }
};

} // namespace pkbench::fuzz
