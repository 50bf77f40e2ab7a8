// A polynomial multiplier: the carry-less product of two words, in 64 bits.
#include <pkbench/plugin.hpp>

struct Clmul : pkbench::Instruction {
    Clmul() : Instruction(0) { storage(0); }
    // In an integer product of every fourth bit, the carries stay within the gaps.
    std::uint64_t execute(std::uint32_t a, std::uint32_t b) override {
        constexpr std::uint64_t kFourths = 0x1111'1111'1111'1111;
        std::uint64_t product = 0;
#pragma GCC unroll 16
        for (unsigned pair = 0; pair < 16; ++pair) {
            const unsigned i = pair / 4, j = pair % 4;
            product ^= (a & kFourths << i) * (b & kFourths << j) & kFourths << (i + j) % 4;
        }
        return product;
    }
};
PKBENCH_PLUGIN(Clmul);
