// An observer that must also see the registers before each instruction. It reads them in place,
// through probes that the interpreter calls, so a run without one pays nothing.
#pragma once

#include "exec/step.hpp"
#include "trace/observer.hpp"

namespace pkbench {

// An op whose handler may only read the context, and must go on to the next op.
struct Probe {
    std::size_t before; // the place of a step in its block
    Op op;
};

class Inspector : public Observer {
public:
    // In order, and at most one for each step and two more for each instruction. The block stays
    // where it is until forget_code().
    virtual std::vector<Probe> probes_for(const Decoded& block) = 0;
};

} // namespace pkbench
