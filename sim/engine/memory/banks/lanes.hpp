// A vector with one 32-bit lane for each cache of a bank.
#pragma once

#include <cstring>

#include "memory/banks/cache_bank.hpp"

namespace pkbench::timing {

using Lanes = i32 __attribute__((vector_size(kBankCaches * sizeof(i32))));

// For each mask of caches, all ones in the lanes of those that are not in it.
alignas(Lanes) inline constexpr auto kLeftOut = [] {
    std::array<std::array<i32, kBankCaches>, 1U << kBankCaches> table{};
    for (u32 mask = 0; mask < table.size(); ++mask) {
        for (u32 lane = 0; lane < kBankCaches; ++lane) {
            table[mask][lane] = bit(mask, lane) ? 0 : -1;
        }
    }
    return table;
}();

template <class T>
[[gnu::always_inline]] inline Lanes load(const std::array<T, kBankCaches>& values) {
    Lanes lanes;
    std::memcpy(&lanes, values.data(), sizeof lanes);
    return lanes;
}

template <class T>
[[gnu::always_inline]] inline void store(std::array<T, kBankCaches>& values, Lanes lanes) {
    std::memcpy(values.data(), &lanes, sizeof lanes);
}

} // namespace pkbench::timing
