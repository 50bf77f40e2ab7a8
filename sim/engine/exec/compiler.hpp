// A faster way to run hot blocks than their handlers. The results are the same.
#pragma once

#include <memory>
#include <span>

#include "exec/instruction_set.hpp"

namespace pkbench {

enum class Compile : u8 { Hot, Nothing, Everything };

class Compiler {
public:
    virtual ~Compiler() = default;
    // Gives whether it has replaced the block's first handler. There is an op for each step.
    virtual bool compile(std::span<Op> ops, std::span<const Step> steps) = 0;
    // Comes when the interpreter has linked a direct exit.
    virtual void link(const Op& exit) = 0;
};

// Gives null if this host, or this guest, can have no compiler.
using MakeCompiler = std::unique_ptr<Compiler> (*)(const Memory&, const InstructionSet::Traits&);

} // namespace pkbench
