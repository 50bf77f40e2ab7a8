// One plug-in that changes what the guest runs: a custom instruction or an accelerator.
#pragma once

#include "base/plugin_host.hpp"
#include "trace/operation.hpp"

namespace pkbench::extensions {

// As pkbench.backends.extensions gives it. All but `config` are an accelerator's.
struct Wanted {
    timing::PartConfig config;
    std::map<u32, std::string> functions;     // those that it replaces, by address
    std::vector<std::pair<u32, u32>> ignored; // the address and size of each such variable
    bool over_bus = false;
    bool is_checked = false;
};

class Unit {
public:
    // `given` must outlive it.
    explicit Unit(const Wanted& given)
        : wanted(given), kind(class_named(given.config.name)), part_(hosted.load(given.config)),
          uses(hosted.counter("uses")) {}

    [[nodiscard]] const std::string& name() const { return wanted.config.name; }
    [[nodiscard]] Instruction& instruction() const { return static_cast<Instruction&>(part_); }
    [[nodiscard]] Accelerator& accelerator() const { return static_cast<Accelerator&>(part_); }

    const Wanted& wanted;
    const Class kind;
    timing::HostedPart hosted;

private:
    Part& part_;

public:
    u64& uses;
    bool holds_secret = false; // in its state, as far as the leak check can tell
};

} // namespace pkbench::extensions
