// Gives each different string a small number, from 0 up.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/integers.hpp"

namespace pkbench::timing {

// About what a hash map spends on an entry, beside its key and value.
constexpr std::size_t kMapEntryBytes = 40;

class Numbering {
public:
    u32 number_of(const std::string& value) {
        const auto [found, is_new] = numbers_.try_emplace(value, values_.size());
        if (is_new) {
            values_.push_back(&found->first);
            bytes_ += value.size() + sizeof(std::string) + kMapEntryBytes;
        }
        return found->second;
    }
    const std::string& operator[](u32 number) const { return *values_[number]; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    std::unordered_map<std::string, u32> numbers_;
    std::vector<const std::string*> values_;
    std::size_t bytes_ = 0;
};

} // namespace pkbench::timing
