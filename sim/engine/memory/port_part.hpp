// A memory part that answers a core's ports at once, with a time: a buffer, flash, RAM, or the way
// into the L1s. Such parts form a chain, in which each passes on what it does not serve.
#pragma once

#include <map>
#include <memory>

#include "base/settings.hpp"
#include "trace/ports.hpp"
#include "trace/timeline.hpp"

namespace pkbench::timing {

// What the instruction that is being timed has cost.
struct Ledger {
    std::vector<std::string> names;
    Costs<i32> costs{};
    u32 instruction = 0; // its place in its block

    // A name that pkbench.machine.counters does not declare must have a dot in it.
    i32& counter(const std::string& name) {
        names.push_back(name);
        return costs.at(names.size() - 1);
    }
};

class PortPart : public Ports {
public:
    // `absent` has a bit for each line, from the block's first on, that a flash cache must fill.
    virtual void begin_block(const Exit& /*exit*/, u64 /*absent*/) {}
    // If it `jumps`, the core drops what it has fetched.
    virtual void end_block(const Exit& /*exit*/, bool /*jumps*/) {}
    // Cycles are now counted from `origin`.
    virtual void move_origin(Cycle /*origin*/) {}
    virtual std::span<std::byte> state() { return {}; } // see plain_bytes
};

// A static one of these, in a part's own file, puts the part next to the core of every machine in
// which `key` is more than 0.
struct FrontPart {
    using Maker = std::unique_ptr<PortPart> (*)(const Settings&, Ports& behind, Ledger&);

    template <class Part>
    static std::unique_ptr<PortPart> make(const Settings& machine, Ports& behind, Ledger& ledger) {
        return std::make_unique<Part>(machine, behind, ledger);
    }

    FrontPart(const char* key, Maker maker) noexcept { all()[key] = maker; }
    static std::map<std::string, Maker>& all() {
        static std::map<std::string, Maker> makers;
        return makers;
    }
};

} // namespace pkbench::timing
