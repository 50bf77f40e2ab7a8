#include "isa/arm/choose.hpp"
#include "isa/arm/semantics/arithmetic.hpp"
#include "isa/semantics.hpp"

namespace pkbench::arm {
namespace {

constexpr u32 kOpcodes = static_cast<u32>(Opcode::Orn) + 1;
constexpr u32 kOperands = static_cast<u32>(Operand::RorRegister) + 1;

[[gnu::noinline, gnu::flatten]] void run_any(PKBENCH_HANDLER_PARAMETERS,
                                             const DataProcessing& meaning) {
    meaning(Numbers{context->cpu, memory}, *op);
    PKBENCH_GO_TO(op + 1);
}
template <DataProcessing meaning>
void run_unusual(PKBENCH_HANDLER_PARAMETERS) {
    return run_any(op, context, trace, memory, visit_tag, meaning);
}

// A handler for every combination would slow the build, and compilers emit only some of them.
template <DataProcessing meaning>
constexpr Semantics kSpecialised = [] {
    using enum Opcode;
    constexpr auto is = [](auto... opcodes) { return ((meaning.opcode == opcodes) || ...); };
    constexpr bool kUnshifted = meaning.form <= Operand::Register;
    constexpr bool kShifts = is(Mov) || (is(Add, Eor, Orr, And) && !meaning.set_flags);
    if constexpr (kUnshifted ? !is(Rsc, Teq, Cmn, Orn) : kShifts && meaning.form <= Operand::Ror) {
        return kCompute<meaning, Tier::Common>;
    } else if constexpr (kUnshifted || kShifts ||
                         (meaning.form <= Operand::Asr && meaning.set_flags == is(Cmp))) {
        return kCompute<meaning>;
    } else {
        using Any = AnyOfType<DataProcessing>;
        return Semantics{run_unusual<meaning>, &meaning, Any::record_compute, Any::track_compute,
                         nullptr};
    }
}();

// It stands in the guard's op, so the operands are in the next.
template <u32 condition, DataProcessing meaning>
[[gnu::flatten]] void run_predicated(PKBENCH_HANDLER_PARAMETERS) {
    const Numbers core{context->cpu, memory};
    const Op& body = op[1];
    const u32 keep = static_cast<u32>(core.flags().pass(condition)) - 1;
    const u32 old = core.r(body.rd);
    compute<meaning>(core, body);
    core.set(body.rd, (old & keep) | (core.r(body.rd) & ~keep));
    PKBENCH_GO_TO(op + 2);
}

template <Opcode opcode>
Handler predicated_handler(const Instruction& in) {
    return specialise<kAlways>(u32{in.condition}, [&](auto condition) -> Handler {
        return in.operand == Operand::Register
                   ? run_predicated<condition(), DataProcessing{opcode, Operand::Register}>
                   : run_predicated<condition(), DataProcessing{opcode, Operand::Immediate}>;
    });
}

} // namespace

const Semantics* data_processing_semantics(const Instruction& in) {
    return specialise<kOpcodes>(in.opcode, [&](auto opcode) {
        return specialise<kOperands>(in.operand, [&](auto form) {
            constexpr Opcode kOpcode = decltype(opcode)::value;
            return in.set_flags ? &kSpecialised<DataProcessing{kOpcode, form(), true}>
                                : &kSpecialised<DataProcessing{kOpcode, form()}>;
        });
    });
}

const Semantics* test_semantics(const Instruction& in) {
    if (in.rn != kZero) {
        return in.condition == 0 ? &kTest<IsZero{true}> : &kTest<IsZero{false}>;
    }
    return specialise<kAlways>(u32{in.condition},
                               [](auto each) { return &kTest<FlagsPass{each()}>; });
}

Handler predicated_handler(const Instruction& in) {
    if (in.kind != Kind::DataProcessing || in.set_flags || in.operand > Operand::Register ||
        in.rd == kPc || in.rd == kSp) {
        return nullptr;
    }
    switch (in.opcode) {
    case Opcode::Mov: return predicated_handler<Opcode::Mov>(in);
    case Opcode::Add: return predicated_handler<Opcode::Add>(in);
    case Opcode::Sub: return predicated_handler<Opcode::Sub>(in);
    case Opcode::Eor: return predicated_handler<Opcode::Eor>(in);
    case Opcode::Orr: return predicated_handler<Opcode::Orr>(in);
    default: return nullptr;
    }
}

} // namespace pkbench::arm
