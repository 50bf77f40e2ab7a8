#include "extensions/call_leaks.hpp"

#include "base/fault.hpp"

namespace pkbench::extensions {
namespace {

using Deed = Call::Deed;
using leaks::Cause;

// What each copy finds in place of a word's secret bits: zeros, ones, their opposites, and a
// mixture.
struct Change {
    u32 kept;
    u32 flipped;
};
constexpr std::array<Change, 4> kChanges{{{0, 0}, {0, ~0U}, {~0U, ~0U}, {~0U, 0x9e37'79b9}}};

u32 secret_in(const Deed& deed, const leaks::State& state) {
    switch (deed.kind) {
    case Deed::Kind::Argument: return state.masks[deed.address];
    case Deed::Kind::Load: return state.shadow.load(deed.address, deed.bytes).secret;
    default: return 0;
    }
}

// A call with other secrets. It is cut short as soon as it parts from the real one.
class Trial final : public Call {
public:
    struct Parted : std::exception {
        Parted(Cause why, leaks::Reach where) : cause(why), reach(where) {}

        Cause cause;
        leaks::Reach reach;
    };

    Trial(const Cpu& cpu, const leaks::State& state, Memory& memory, const Call& real,
          Change change)
        : Call(cpu, state.isa.traits, memory), state_(state), real_(real), change_(change) {}

    // For one that did no more than this.
    [[nodiscard]] Parted at_next() const {
        const Deed* next = next_real();
        return next != nullptr ? Parted{cause_of(*next), {~0U, next->address}}
                               : Parted{Cause::Accelerator, {}};
    }
    [[nodiscard]] bool took_as_long() const {
        return next_real() == nullptr && added_cycles == real_.added_cycles;
    }

private:
    static Cause cause_of(const Deed& deed) {
        return deed.kind == Deed::Kind::Store ? Cause::Store : Cause::Load;
    }

    [[nodiscard]] const Deed* next_real() const {
        const auto rest = std::span(real_.deeds).subspan(matched_);
        const auto found = std::ranges::find_if(
            rest, [](const Deed& each) { return each.kind != Deed::Kind::Argument; });
        return found != rest.end() ? &*found : nullptr;
    }

    u32 note(const Deed& deed) override {
        if (deed.kind != Deed::Kind::Argument) {
            const Deed* real = next_real();
            if (real == nullptr || real->kind != deed.kind) {
                throw Parted{Cause::Accelerator, {}};
            }
            if (real->address != deed.address) {
                throw Parted{cause_of(deed), {real->address ^ deed.address, real->address}};
            }
            matched_ = static_cast<std::size_t>(real - real_.deeds.data()) + 1;
        }
        const u32 value = Call::note(deed);
        const u32 secret = secret_in(deed, state_);
        return (value & ~secret) | (((value & change_.kept) ^ change_.flipped) & secret);
    }

    const leaks::State& state_;
    const Call& real_;
    Change change_;
    std::size_t matched_ = 0; // of the real call's deeds
};

} // namespace

void CallLeaks::follow(Unit& unit, Call& call, const Cpu& cpu) {
    const auto reads_secret = [&](const Deed& deed) { return secret_in(deed, state_) != 0; };
    // A copy with state must see every call.
    if (unit.hosted.may_have_state() || std::ranges::any_of(call.deeds, reads_secret)) {
        try_other_secrets(unit, call, cpu);
    }
    bool is_secret = unit.holds_secret;
    for (const Deed& deed : call.deeds) {
        is_secret = is_secret || reads_secret(deed);
        if (deed.kind == Deed::Kind::Load) {
            state_.marks.read(deed.address, deed.bytes);
        } else if (deed.kind == Deed::Kind::Store) {
            state_.marks.lose(deed.address, deed.bytes);
            state_.shadow.store(deed.address, deed.bytes, is_secret ? leaks::kAll : 0);
        }
    }
    std::fill_n(state_.masks.begin() + state_.isa.traits.first_argument, call.results.size(),
                is_secret ? leaks::kAll : 0);
    unit.holds_secret = is_secret && unit.hosted.may_have_state();
}

void CallLeaks::try_other_secrets(Unit& unit, Call& call, const Cpu& cpu) {
    std::deque<Unit>& copies = copies_[&unit];
    std::map<Cause, leaks::Reach> found;
    call.undo();
    for (std::size_t index = 0; index < kChanges.size(); ++index) {
        Trial trial(cpu, state_, memory_, call, kChanges[index]);
        try {
            trial.run(index < copies.size() ? copies[index] : copies.emplace_back(unit.wanted));
            if (!trial.took_as_long()) {
                found.try_emplace(Cause::Accelerator);
            }
        } catch (const Trial::Parted& parted) {
            found[parted.cause].add(parted.reach);
        } catch (const Fault&) {
            found[trial.at_next().cause].add(trial.at_next().reach);
        }
        trial.undo();
    }
    call.redo();
    for (const auto& [cause, reach] : found) {
        state_.report(call.entry(), cause, reach);
    }
}

} // namespace pkbench::extensions
