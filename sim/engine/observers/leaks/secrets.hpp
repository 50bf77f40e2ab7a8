// What a meaning runs on in the leak check: the counterpart of Numbers. It runs just before the
// instruction itself, reads the guest's values, and writes only which bits of the results are
// secret.
#pragma once

#include "exec/handlers.hpp"
#include "observers/leaks/state.hpp"

namespace pkbench::leaks {

// For an instruction that surely runs, and whose access, if it has one, lies in plain memory.
struct PlainSecrets {
    const Cpu& cpu;
    State& state;
    const u8* memory;
    u32 chosen = 0; // all ones if a secret decides the address, and so whatever moves through it

    explicit PlainSecrets(Context& context, const u8* base)
        : cpu(context.cpu), state(static_cast<State&>(*context.inspector)), memory(base) {}

    [[nodiscard]] Bits r(u32 index) const { return {cpu.r[index], state.masks[index]}; }
    void set(u32 index, Bits x) const { state.masks[index] = x.secret; }
    [[nodiscard]] SecretFlags flags() const { return {cpu.flags, state.conditions}; }

    template <class T>
    [[nodiscard]] Bits load(Bits address) const {
        T value;
        T mask;
        std::memcpy(&value, memory + window::offset(address.value), sizeof value);
        std::memcpy(&mask, state.shadow.at(address.value), sizeof mask);
        return {value, static_cast<T>(mask | chosen)};
    }
    template <class T>
    void store(Bits address, Bits x) const {
        const auto mask = static_cast<T>(x.secret | chosen);
        std::memcpy(state.shadow.at(address.value), &mask, sizeof mask);
    }

    // `place` is the instruction's address.
    void note_address(u32 place, Bits address, u32 bytes, bool stores) {
        if (address.secret != 0) [[unlikely]] {
            chosen = kAll;
            state.report(place, stores ? Cause::Store : Cause::Load,
                         {address.secret | (address + (bytes - 1)).secret, address.value});
        }
    }
};

// For any instruction.
struct Secrets : PlainSecrets {
    const Operation& operation;
    bool in_doubt = false; // a secret decides whether it runs
    bool runs = true;      // it does, with this secret

    Secrets(Context& context, const u8* base, const Operation& described)
        : PlainSecrets(context, base), operation(described) {}

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): meanings are templates
    void set(u32 index, Bits x) const {
        state.masks[index] = in_doubt ? in_either_case(index, x) : x.secret;
    }

    template <class T>
    [[nodiscard]] Bits load(Bits address) const {
        const Bits found = state.shadow.load(address.value, sizeof(T));
        return {found.value, static_cast<T>(found.secret | chosen)};
    }
    template <class T>
    void store(Bits address, Bits x) const {
        state.shadow.store(address.value, sizeof(T), x.secret | chosen);
    }

    // Comes before a transfer's loads and stores.
    void admit(Bits address, u32 bytes, bool stores);
    void preload(Bits address) { admit(address, 1, false); }
    void branch_on(Truth taken) const {
        if (taken.secret != 0) {
            state.report(operation.address, Cause::Branch);
        }
    }

private:
    [[nodiscard]] u32 in_either_case(u32 index, Bits x) const;
};

// What a probe knows of the step that it comes before. Its op's address and tag hold a pointer to
// this.
struct Site {
    const Step& step;
    const Operation& operation;
    std::size_t guarded = 0;  // for a guard, the steps after it that its probe also sees to
    Conditions tested = 0;    // and its condition, unless its being secret does not matter
    bool signed_half = false; // see Leakage::Operands
    std::array<bool, 2> skipping_shows{}; // before and after a floating-point division

    [[nodiscard]] Op op(Handler handler) const {
        const auto [low, high] = std::bit_cast<std::array<u32, 2>>(this);
        return {{}, handler, low, high};
    }
    static const Site& of(const Op& op) {
        return *std::bit_cast<const Site*>(std::array{op.address, op.tag});
    }
};

// The probe for any meaning.
void track(PKBENCH_HANDLER_PARAMETERS);

// These are specialised for one meaning, and go straight on to its handler, whose op is the next.
template <auto meaning>
[[gnu::flatten]] void track_and_compute(PKBENCH_HANDLER_PARAMETERS) {
    meaning(PlainSecrets(*context, memory), op[1]);
    PKBENCH_CALL(run_compute<meaning>, op + 1);
}

template <auto test>
[[gnu::flatten]] void track_and_test(PKBENCH_HANDLER_PARAMETERS) {
    if (test(PlainSecrets(*context, memory), op[1]).secret != 0) [[unlikely]] {
        PKBENCH_CALL(track, op);
    }
    PKBENCH_CALL(run_test<test>, op + 1);
}

template <auto form>
[[gnu::flatten]] void track_and_transfer(PKBENCH_HANDLER_PARAMETERS) {
    PlainSecrets core(*context, memory);
    const Bits address = form.address(core, op[1]);
    if (!core.state.shadow.is_plain(address.value) || core.state.marks.may_await(address.value))
        [[unlikely]] {
        PKBENCH_CALL(track, op);
    }
    core.note_address(op[1].address, address, form.bytes(op[1]), form.stores());
    form.execute(core, op[1], address);
    PKBENCH_GO_TO(op + 1);
}

} // namespace pkbench::leaks
