// Random replacement. Each cache has its own generator.
#include <random>

#include "memory/parts.hpp"

namespace pkbench::timing {
namespace {

struct Random : Replacement {
    std::mt19937 generator{seed};

    unsigned victim(unsigned /*set*/) override {
        return static_cast<unsigned>((u64{generator()} * ways) >> 32);
    }
};

const BuiltIn kRegistered("random", host::maker_of<Random>());

} // namespace
} // namespace pkbench::timing
