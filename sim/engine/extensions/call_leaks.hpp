// Follows secrets through the calls of accelerators. What a plug-in computes is hidden, so all that
// it writes after it has read a secret is secret. Whether its time or its addresses depend on one
// is found by trial: other copies of it are given other secrets.
#pragma once

#include "extensions/call.hpp"
#include "observers/leaks/state.hpp"

namespace pkbench::extensions {

class CallLeaks {
public:
    CallLeaks(leaks::State& state, Memory& memory) : state_(state), memory_(memory) {}

    // `call` has just run, from the state `cpu`.
    void follow(Unit& unit, Call& call, const Cpu& cpu);

private:
    void try_other_secrets(Unit& unit, Call& call, const Cpu& cpu);

    leaks::State& state_;
    Memory& memory_;
    std::map<const Unit*, std::deque<Unit>> copies_;
};

} // namespace pkbench::extensions
