// Makes the three forms of a meaning: for the interpreter, for host code and for the leak check.
//
// A meaning is a constant object that is generic in its `core`, whose members Numbers lists. Its
// words may be symbols, so it computes only with operators and base/primitives.hpp, and chooses
// with pick(), never with `if`. It must read a register before it sets it, never after, since the
// leak check runs it without changing any value.
#pragma once

#include "exec/handlers.hpp"
#include "exec/step.hpp"
#include "fast/host_code/recorder.hpp"
#include "observers/leaks/secrets.hpp"

namespace pkbench {

// Each tier is faster than the one before it, and takes longer to build.
enum class Tier : u8 {
    Rare,   // host code leaves it to the interpreter, and a transfer's length may be an operand
    Usual,  // it becomes host code
    Common, // the leak check also has a handler that is specialised for it
};

// These take the meaning as an argument, so all meanings of one type share them.
template <class Meaning>
struct AnyOfType {
    using Recorder = host_code::Recorder;
    static const Meaning& of(const void* meaning) { return *static_cast<const Meaning*>(meaning); }

    static void record_compute(const void* meaning, Recorder& recorder, const Op& op) {
        of(meaning)(recorder.core(), op);
    }
    static void record_test(const void* test, Recorder& recorder, const Op& op) {
        recorder.taken = of(test)(recorder.core(), op);
    }
    static void record_transfer(const void* form, Recorder& recorder, const Op& op) {
        const host_code::Word address = of(form).address(recorder.core(), op);
        recorder.admit(address, of(form).bytes(op), of(form).stores(), op.tag);
        of(form).execute(recorder.core(), op, address);
    }

    static void track_compute(const void* meaning, leaks::Secrets& core, const Operands& op) {
        of(meaning)(core, op);
    }
    static void track_test(const void* test, leaks::Secrets& core, const Operands& op) {
        core.branch_on(of(test)(core, op));
    }
    static void track_transfer(const void* form, leaks::Secrets& core, const Operands& op) {
        const leaks::Bits address = of(form).address(core, op);
        core.admit(address, of(form).bytes(op), of(form).stores());
        of(form).execute(core, op, address);
    }
};

// For Step::Role::Compute. The meaning is called as meaning(core, operands).
template <auto meaning, Tier tier = Tier::Usual>
inline constexpr Semantics kCompute = [] {
    using Any = AnyOfType<decltype(meaning)>;
    Semantics made{run_compute<meaning>, &meaning, nullptr, Any::track_compute, nullptr};
    if constexpr (tier >= Tier::Usual) {
        made.record = Any::record_compute;
    }
    if constexpr (tier == Tier::Common) {
        made.track_and_run = leaks::track_and_compute<meaning>;
    }
    return made;
}();

// For Step::Role::BranchIf. The test is called likewise, and gives a truth. It has no immediate.
template <auto test>
inline constexpr Semantics kTest{run_test<test>, &test, AnyOfType<decltype(test)>::record_test,
                                 AnyOfType<decltype(test)>::track_test,
                                 leaks::track_and_test<test>};

// For Step::Role::Transfer. The form says which bytes it will touch, so that they can be checked
// and traced: address(core, operands), bytes(operands), stores() and aligned(). It then moves them,
// in execute(core, operands, address).
template <auto form, Tier tier = Tier::Usual>
inline constexpr Semantics kTransfer = [] {
    using Any = AnyOfType<decltype(form)>;
    Semantics made{run_checked<form>, &form, nullptr, Any::track_transfer, nullptr};
    if constexpr (tier >= Tier::Usual) {
        made.run = run_transfer<form>;
        made.record = Any::record_transfer;
    }
    if constexpr (tier == Tier::Common) {
        made.track_and_run = leaks::track_and_transfer<form>;
    }
    return made;
}();

} // namespace pkbench
