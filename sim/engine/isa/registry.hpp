// Finds an instruction set by name. Each registers itself, so nothing lists them.
#pragma once

#include <memory>

#include "exec/instruction_set.hpp"
#include "os/process.hpp"

namespace pkbench {

// An object of this type, anywhere in the engine, registers a function that gives null for a name
// which is not its own.
class RegisteredInstructionSet {
public:
    using Make = std::unique_ptr<InstructionSet> (*)(std::string_view name, os::Process& process);
    explicit RegisteredInstructionSet(Make make) noexcept { all().push_back(make); }

    // `process` must outlive the result.
    static std::unique_ptr<InstructionSet> make(const std::string& name, os::Process& process) {
        for (const Make each : all()) {
            if (std::unique_ptr<InstructionSet> made = each(name, process)) {
                return made;
            }
        }
        throw std::invalid_argument("the engine has no instruction set for " + name);
    }

private:
    static std::vector<Make>& all() {
        static std::vector<Make> makers;
        return makers;
    }
};

} // namespace pkbench
