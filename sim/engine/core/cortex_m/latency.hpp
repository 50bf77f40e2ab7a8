// How many cycles an instruction spends in execute, if it does not use the bus.
#pragma once

#include "trace/operation.hpp"

namespace pkbench::timing::cortex_m {

enum class Model : u8 { M3, M4 };

[[nodiscard]] bool depends_on_operands(Model model, const Operation& op);

// Where the time depends on the operands, this is its commonest value.
[[nodiscard]] u32 usual_cycles(Model model, const Operation& op);

// Only for an operation whose time depends on its operands, which are Rn and Rm.
[[nodiscard]] u32 cycles_with(const Operation& op, u32 n, u32 m);

} // namespace pkbench::timing::cortex_m
