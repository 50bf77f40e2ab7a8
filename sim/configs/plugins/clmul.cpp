// A polynomial multiplier: the carry-less product of two words, in 64 bits.
#include <pkbench/plugin.hpp>

struct Clmul : pkbench::Instruction {
    Clmul() : Instruction(0) { storage(0); }
    std::uint64_t execute(std::uint32_t a, std::uint32_t b) override {
        std::uint64_t multiples[16] = {0, a}; // by each polynomial of four bits
#pragma GCC unroll 14
        for (unsigned i = 2; i < 16; ++i) {
            multiples[i] = (multiples[i / 2] << 1) ^ multiples[i % 2];
        }
        std::uint64_t product = 0;
        for (unsigned shift = 0; shift < 32; shift += 4) {
            product ^= multiples[(b >> shift) & 15] << shift;
        }
        return product;
    }
};
PKBENCH_PLUGIN(Clmul);
