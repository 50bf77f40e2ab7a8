// What a real core's time depends on, besides the path and the addresses. The leak check asks this.
// Each core's folder registers its own rules, which docs/leaks.md gives.
#pragma once

#include <array>
#include <map>
#include <stdexcept>
#include <string>

#include "base/tracked.hpp"
#include "trace/operation.hpp"

namespace pkbench::leaks {

class Leakage {
public:
    // The two factors of a multiply, or a dividend and its divisor.
    struct Operands {
        Bits n;
        Bits m;
        bool m_is_signed_half; // its top 17 bits are equal, although each may be secret
    };

    // Registers the rules for the core of that name. The object must last for ever.
    explicit Leakage(const char* core) noexcept { all()[core] = this; }
    virtual ~Leakage() = default;
    static const Leakage& of(const std::string& core) {
        if (!all().contains(core)) {
            throw std::invalid_argument("the leak check has no rules for " + core);
        }
        return *all()[core];
    }

    [[nodiscard]] virtual bool depends_on_operands(const Operation& op) const = 0;
    // For such an operation, whether other values of the secret bits could change its time.
    [[nodiscard]] virtual bool latency_varies(const Operation& op, const Operands& x) const = 0;
    // Whether the time or the accesses show that the condition of `op`, which does not branch,
    // failed. `divided_floats` is whether a floating-point division may still be under way.
    [[nodiscard]] virtual bool skipping_shows(const Operation& /*op*/, const Operation& /*next*/,
                                              bool /*divided_floats*/) const {
        return true;
    }

protected:
    // The least and the greatest value of either sign.
    static std::array<u32, 4> extremes(Bits x) {
        const u32 sign = x.secret & kSign;
        return {x.least(), x.most() ^ sign, x.most(), x.least() ^ sign};
    }

    // For a time, cycles(n, m), that goes by the operands' signs, their lengths and which of their
    // halves are 0. If any two values take different times, then two of the extreme ones do.
    static bool varies_at_extremes(const Operands& x, auto cycles) {
        const u32 first = cycles(x.n.least(), x.m.least());
        const auto corner = [](Bits word, u32 index) {
            return extremes(word)[index % 4] ^ when(index >= 4, word.secret & 0xffff);
        };
        bool varies = cycles(x.n.most(), x.m.most()) != first;
        for (u32 index = 0; index < 64 && !varies; ++index) {
            varies = cycles(corner(x.n, index % 8), corner(x.m, index / 8)) != first;
        }
        return varies;
    }

private:
    static std::map<std::string, const Leakage*>& all() {
        static std::map<std::string, const Leakage*> by_core;
        return by_core;
    }
};

} // namespace pkbench::leaks
