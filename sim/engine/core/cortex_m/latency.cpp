#include "core/cortex_m/latency.hpp"

#include <algorithm>
#include <bit>

namespace pkbench::timing::cortex_m {
namespace {

u32 nonzero_halves(u32 value) { return (value >> 16 != 0 ? 1 : 0) + (value << 16 != 0 ? 1 : 0); }

// The M3 multiplies 16 bits by 16, and leaves out the products of a half that is zero.
u32 long_multiply_cycles(const Operation& op, u32 n, u32 m) {
    const u32 products = nonzero_halves(n) * nonzero_halves(m);
    const bool n_high = n >> 16 != 0;
    const bool m_high = m >> 16 != 0;
    if (products == 0 || (!n_high && !m_high)) {
        return 3;
    }
    if (products == 4) {
        return op.accumulates ? 7 : 5;
    }
    const bool both_high = n_high && m_high;
    u32 cycles = 0;
    if (op.accumulates) {
        cycles = both_high && products == 2 ? 6 : 5;
    } else {
        cycles = both_high && products == 1 ? 3 : 4;
    }
    // Correcting for a negative operand takes a cycle more in these cases alone.
    const bool corrects = both_high ? m << 16 == 0 && bit(n | m, 31) : bit(m, 31);
    return cycles + (op.is_signed && corrects ? 1 : 0);
}

u32 magnitude(const Operation& op, u32 value) {
    return op.is_signed && bit(value, 31) ? 0 - value : value;
}

// The divider finds four bits of the quotient in a cycle.
u32 divide_cycles(const Operation& op, u32 n, u32 m) {
    if (n == 0 || m == 0) {
        return 2;
    }
    // A negative divisor is sized by its complement, which is shorter if it is a power of two.
    const u32 divisor = op.is_signed && bit(m, 31) ? ~m : m;
    const u32 dividend = magnitude(op, n) - (op.is_signed && n == 1U << 31 ? 1 : 0);
    const int bits = std::countl_zero(divisor) - std::countl_zero(dividend);
    return bits < 0 ? 3 : 5 + (static_cast<u32>(std::min(bits, 31)) / 4);
}

} // namespace

bool depends_on_operands(Model model, const Operation& op) {
    return op.kind == Class::Divide || (op.kind == Class::MultiplyLong && model == Model::M3);
}

u32 usual_cycles(Model model, const Operation& op) {
    if (depends_on_operands(model, op)) {
        return cycles_with(op, ~0U >> 1, ~0U >> 1);
    }
    switch (op.kind) {
    case Class::Multiply: return op.accumulates && model == Model::M3 ? 2 : 1;
    // Moving two registers to or from the FPU takes a cycle for each.
    case Class::Float: return std::popcount(op.reads | op.writes) == 2 ? 2 : 1;
    case Class::FloatMultiplyAdd: return 3;
    default: return 1;
    }
}

u32 cycles_with(const Operation& op, u32 n, u32 m) {
    return op.kind == Class::Divide ? divide_cycles(op, n, m) : long_multiply_cycles(op, n, m);
}

} // namespace pkbench::timing::cortex_m
