// The bit patterns of which decoding tables are made, such as "0100 00 oooo mmm ddd". A 0 or a 1
// must match, a letter names a field, and spaces are only for the reader.
#pragma once

#include <array>
#include <bit>
#include <stdexcept>
#include <string_view>

#include "base/integers.hpp"

namespace pkbench {

class Pattern {
public:
    consteval Pattern(const char* text) {
        const std::string_view all(text);
        for (auto each = all.rbegin(); each != all.rend(); ++each) {
            if (*each == '0' || *each == '1') {
                mask |= 1U << width;
                value |= (*each == '1' ? 1U : 0U) << width;
            } else if (*each != ' ') {
                fields_.at(*each - 'A') |= 1U << width;
            }
            width += *each == ' ' ? 0 : 1;
        }
        if (width != 16 && width != 32) {
            throw std::logic_error("a pattern has 16 or 32 bits");
        }
    }

    [[nodiscard]] constexpr u32 bits_of(char letter) const { return fields_[letter - 'A']; }

    u32 mask = 0;
    u32 value = 0;
    u32 width = 0;

private:
    std::array<u32, 'z' - 'A' + 1> fields_{};
};

// The lettered fields of a word that matches a pattern.
class Fields {
public:
    Fields(const Pattern& pattern, u32 word) : pattern_(pattern), word_(word) {}

    [[nodiscard]] bool has(char letter) const { return pattern_.bits_of(letter) != 0; }
    [[nodiscard]] bool is_set(char letter) const { return (word_ & pattern_.bits_of(letter)) != 0; }
    // The pieces of a field are joined from left to right. One that is absent is 0.
    u32 operator[](char letter) const {
        u32 joined = 0;
        u32 width = 0;
        for (u32 left = pattern_.bits_of(letter); left != 0; left &= left - 1) {
            joined |= ((word_ >> std::countr_zero(left)) & 1) << width++;
        }
        return joined;
    }

private:
    const Pattern& pattern_;
    u32 word_;
};

// The first row whose member `pattern` matches the word, or null.
auto first_match(const auto& table, u32 word) -> decltype(&table[0]) {
    for (const auto& row : table) {
        if ((word & row.pattern.mask) == row.pattern.value) {
            return &row;
        }
    }
    return nullptr;
}

} // namespace pkbench
