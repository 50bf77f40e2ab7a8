// How secrets pass through loads and stores, and where they decide an address.
#pragma once

#include "observers/leaks/arithmetic.hpp"
#include "observers/leaks/fields.hpp"

namespace pkbench::leaks {

inline bool is_multiple(const Instruction& in) {
    return in.register_list != 0 || in.kind == Kind::LoadFloats || in.kind == Kind::StoreFloats;
}

inline u32 bytes_each(const Instruction& in) { return std::min(arm::bytes_of(in.width), 4U); }

// From the base of a multiple transfer to its lowest address.
inline u32 distance_to_first(const Site& site) {
    const u32 bytes = 4U * site.transfers;
    return when(site.in.subtract, 0 - bytes) + when(site.in.before != site.in.subtract, 4);
}

struct Addresses {
    Bits first;
    Bits written_back;
};

inline Addresses addresses_of(const Site& site, const State& state, const Cpu& cpu) {
    const Instruction& in = site.in;
    const Bits base = state.read(cpu, in.rn);
    if (in.kind == Kind::Swap) {
        return {base, base};
    }
    const Bits offset =
        is_multiple(in) ? Bits{4U * site.transfers} : shifter_operand(in, in.rm, state, cpu).bits;
    const Bits indexed = in.subtract ? base - offset : base + offset;
    if (is_multiple(in)) {
        return {base + Bits{distance_to_first(site)}, indexed};
    }
    return {in.indexing == arm::Indexing::PostIndexed ? base : indexed, indexed};
}

// Any transfer. What moves through a secret address is secret, whatever it was.
[[gnu::noinline]] inline void transfer(const Step& step, State& state, const Cpu& cpu) {
    const Site& site = *step.site;
    const Instruction& in = site.in;
    const auto [first, written_back] = addresses_of(site, state, cpu);
    const u32 each = bytes_each(in);
    const bool stores = site.operation.stores > 0;
    if (first.secret != 0) {
        const Bits last = first + Bits{std::max(each * site.transfers, 1U) - 1};
        state.report(in, stores ? Cause::Store : Cause::Load,
                     {first.secret | last.secret, first.value});
    }
    const u32 chosen = when(first.secret != 0, kAll);
    const bool writes = stores && (in.kind != Kind::StoreExclusive || cpu.exclusive);
    if (state.marks.may_await(first.value)) {
        state.marks.read(first.value, when(site.operation.loads > 0, each * site.transfers));
        state.marks.lose(first.value, when(writes, each * site.transfers));
    }
    const u32 swapped = in.kind == Kind::Swap ? state.shadow.load(first.value, each) : 0;
    if (writes) {
        for (u32 index = 0; index < site.transfers; ++index) {
            state.shadow.store(first.value + (4 * index), each,
                               state.mask(site.transferred[index]) | chosen);
        }
    }
    if (in.write_back) {
        state.mask(in.rn) = written_back.secret;
    }
    if (in.kind == Kind::Swap) {
        state.mask(in.rd) = extended(swapped | chosen, in.width);
    } else if (in.kind == Kind::StoreExclusive) {
        state.mask(in.rd) = 0;
    }
    for (u32 index = 0; index < site.transfers && !stores; ++index) {
        const u32 mask = state.shadow.load(first.value + (4 * index), each);
        state.mask(site.transferred[index]) = extended(mask | chosen, in.width);
    }
}

// A load from a table, at a secret address in plain memory. Some ciphers do little else.
template <class T, bool indexed>
[[gnu::noinline]] void look_up(const Step& step, State& state, const Cpu& cpu) {
    const Instruction& in = step.in();
    const Bits offset =
        indexed ? moved(state.read(cpu, step.rm), [&](u32 x) { return step.shifted(x); })
                : Bits{step.immediate};
    const Bits first = state.read(cpu, step.rn) + offset;
    if (first.secret == 0 || in.write_back || !state.shadow.is_plain(first.value) ||
        state.marks.may_await(first.value)) {
        transfer(step, state, cpu);
        return;
    }
    const Bits last = first + Bits{sizeof(T) - 1};
    state.report(in, Cause::Load, {first.secret | last.secret, first.value});
    state.mask(step.rd) = static_cast<u32>(i64{static_cast<T>(kAll)});
}

// The usual case, of a public address in plain memory. A base that is written back stays public.
template <void (*move)(const Step& step, State& state, u8* masks), bool indexed,
          Rule otherwise = transfer>
void transfer_in_place(const Step& step, State& state, const Cpu& cpu) {
    const u32 address =
        cpu.r[step.rn] + step.immediate + (indexed ? step.shifted(cpu.r[step.rm]) : 0);
    if ((state.mask(step.rn) | (indexed ? state.mask(step.rm) : 0)) != 0 ||
        !state.shadow.is_plain(address) || state.marks.may_await(address)) [[unlikely]] {
        otherwise(step, state, cpu);
    } else {
        move(step, state, state.shadow.at(address));
    }
}

template <class T>
void load_one(const Step& step, State& state, u8* masks) {
    T mask;
    std::memcpy(&mask, masks, sizeof mask);
    state.mask(step.rd) = static_cast<u32>(i64{mask});
}

template <class T>
void store_one(const Step& step, State& state, u8* masks) {
    const auto mask = static_cast<T>(state.mask(step.rd));
    std::memcpy(masks, &mask, sizeof mask);
}

template <bool load>
void move_words(const Step& step, State& state, u8* masks) {
    for (const u8 reg : std::span(step.site->transferred.data(), step.site->transfers)) {
        if (load) {
            std::memcpy(&state.mask(reg), masks, 4);
        } else {
            std::memcpy(masks, &state.mask(reg), 4);
        }
        masks += 4;
    }
}

inline void list_transferred(Site& site) {
    const Instruction& in = site.in;
    const auto add = [&](u32 reg) { site.transferred[site.transfers++] = static_cast<u8>(reg); };
    if (in.register_list != 0) {
        for (u32 list = in.register_list; list != 0; list &= list - 1) {
            add(static_cast<u32>(std::countr_zero(list)));
        }
    } else if (is_multiple(in)) {
        for (u32 word = 0; word < in.immediate / 4; ++word) {
            add(in.rd + word);
        }
    } else if (in.kind == Kind::Swap || in.kind == Kind::StoreExclusive) {
        add(in.kind == Kind::Swap ? in.rm : in.rs);
    } else if (in.kind != Kind::Preload) {
        add(in.rd);
        if (in.width == arm::Width::Double) {
            add(in.rd2);
        }
    }
}

template <bool indexed>
Run in_place_rule(const Site& site) {
    const bool load = site.operation.loads > 0;
    const auto either = [&]<class T>(T /*width*/) -> Run {
        return load ? run<transfer_in_place<load_one<T>, indexed, look_up<T, indexed>>>
                    : run<transfer_in_place<store_one<std::make_unsigned_t<T>>, indexed>>;
    };
    if (site.transfers > 1 || is_multiple(site.in)) {
        return load ? run<transfer_in_place<move_words<true>, indexed>>
                    : run<transfer_in_place<move_words<false>, indexed>>;
    }
    switch (site.in.width) {
    case arm::Width::Byte: return either(u8{});
    case arm::Width::Half: return either(u16{});
    case arm::Width::SignedByte: return either(i8{});
    case arm::Width::SignedHalf: return either(i16{});
    default: return either(u32{});
    }
}

inline Run prepare_transfer(Step& step, Site& site) {
    const Instruction& in = site.in;
    list_transferred(site);
    const bool after = in.indexing == arm::Indexing::PostIndexed;
    if (is_multiple(in)) {
        step.immediate = distance_to_first(site);
        return in_place_rule<false>(site);
    }
    if (in.kind != Kind::Load && in.kind != Kind::Store) {
        return run<transfer>;
    }
    if (in.operand == arm::Operand::Immediate) {
        step.immediate = when(!after, in.subtract ? 0 - in.immediate : in.immediate);
        return in_place_rule<false>(site);
    }
    return !after && !in.subtract && step.take_operand(in) ? in_place_rule<true>(site)
                                                           : run<transfer>;
}

} // namespace pkbench::leaks
