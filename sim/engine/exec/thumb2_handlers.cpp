// Handlers for the instructions that only the Cortex-M cores have.
#include "exec/run.hpp"
#include "isa/arm/fpu/instructions.hpp"
#include "isa/arm/products.hpp"
#include "isa/arm/simd.hpp"
#include "isa/arm/system.hpp"

namespace pkbench::arm {
namespace {

template <Semantics if_true, Semantics if_false>
Handler either(bool which) {
    return which ? run_arithmetic<if_true> : run_arithmetic<if_false>;
}

Handler extend_handler(Width width) {
    switch (width) {
    case Width::Byte: return run_arithmetic<extend<u8>>;
    case Width::Half: return run_arithmetic<extend<u16>>;
    case Width::SignedByte: return run_arithmetic<extend<i8>>;
    default: return run_arithmetic<extend<i16>>;
    }
}

template <template <Width> class Transfer>
Handler exclusive_handler(Width width) {
    return specialise<3>(width, [](auto each) -> Handler { return run_checked<Transfer<each()>>; });
}

// Their length is known only when they run, so they always take the checked path.
template <bool load>
void run_floats(PKBENCH_HANDLER_PARAMETERS) {
    {
        const Core core{context->cpu, memory};
        const u32 address = Floats<load>::address(core, *op);
        const Admitted admitted =
            admit(*context, *op, address, op->immediate, true, trace, visit_tag);
        Floats<load>::execute(core, *op, admitted.address);
        trace = admitted.trace_end;
    }
    PKBENCH_CALL(after_checked, op);
}

} // namespace

Handler thumb2_handler(const Instruction& in) {
    switch (in.kind) {
    case Kind::MultiplySubtract: return run_arithmetic<multiply_subtract>;
    case Kind::MultiplyAddAdd: return run_arithmetic<multiply_add_add>;
    case Kind::MultiplyDual: return either<multiply_dual<true>, multiply_dual<false>>(in.subtract);
    case Kind::MultiplyDualLong:
        return either<multiply_dual_long<true>, multiply_dual_long<false>>(in.subtract);
    case Kind::MultiplyHigh: return either<multiply_high<true>, multiply_high<false>>(in.subtract);
    case Kind::Divide: return either<divide<true>, divide<false>>(in.is_signed);

    case Kind::MoveTop: return run_arithmetic<move_top>;
    case Kind::ExtractField: return either<extract_field<true>, extract_field<false>>(in.is_signed);
    case Kind::InsertField: return run_arithmetic<insert_field>;
    case Kind::Extend: return extend_handler(in.width);
    case Kind::Reverse: return run_arithmetic<reverse>;
    case Kind::Saturate: return either<saturate_word<true>, saturate_word<false>>(in.is_signed);

    case Kind::SaturateHalves:
        return either<saturate_halves<true>, saturate_halves<false>>(in.is_signed);
    case Kind::ExtendPairs: return either<extend_pairs<i8>, extend_pairs<u8>>(in.is_signed);
    case Kind::Pack: return either<pack<true>, pack<false>>(in.top_of_rm);
    case Kind::Parallel: return either<parallel<8>, parallel<16>>(bits(in.immediate, 5, 4) == 0);
    case Kind::Select: return run_arithmetic<select_bytes>;
    case Kind::SumOfDifferences: return run_arithmetic<sum_of_differences>;

    case Kind::ReadSpecial: return run_arithmetic<read_special>;
    case Kind::WriteSpecial: return run_arithmetic<write_special>;
    case Kind::ChangeState: return run_arithmetic<change_state>;
    case Kind::LoadExclusive: return exclusive_handler<LoadExclusive>(in.width);
    case Kind::StoreExclusive: return exclusive_handler<StoreExclusive>(in.width);
    case Kind::ClearExclusive: return run_arithmetic<clear_exclusive>;

    case Kind::FloatArithmetic: return run_arithmetic<float_arithmetic>;
    case Kind::FloatCompare: return run_arithmetic<float_compare>;
    case Kind::FixedToFloat: return run_arithmetic<fixed_to_float>;
    case Kind::FloatToFixed: return run_arithmetic<float_to_fixed>;
    case Kind::HalfToFloat: return run_arithmetic<half_to_float>;
    case Kind::FloatToHalf: return run_arithmetic<float_to_half>;
    case Kind::ReadFloatStatus: return either<read_float_flags, read_float_status>(in.set_flags);
    case Kind::WriteFloatStatus: return run_arithmetic<write_float_status>;
    case Kind::LoadFloats: return run_floats<true>;
    case Kind::StoreFloats: return run_floats<false>;
    default: return run_arithmetic<no_operation>;
    }
}

} // namespace pkbench::arm
