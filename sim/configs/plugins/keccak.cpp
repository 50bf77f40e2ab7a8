// Keccak-f[1600] (FIPS 202, section 3), in place of the permutation of PQClean or of slhdsa-c. By
// default it takes a cycle for each of the 24 rounds, and moves the state in and out at each call.
#include <array>
#include <bit>
#include <pkbench/plugin.hpp>
#include <utility>

struct Keccak : pkbench::Accelerator {
    using State = std::array<std::uint64_t, 25>; // lane (x, y) is at x + 5y

    Keccak() : Accelerator({"KeccakF1600_StatePermute", "keccak_f1600"}, 24) {
        storage(sizeof(State));
    }

    void run() override {
        const pkbench::Address address = argument(0);
        State a;
        for (unsigned lane = 0; lane < 25; ++lane) {
            a[lane] = load(address + 8 * lane);
            a[lane] |= std::uint64_t{load(address + 8 * lane + 4)} << 32;
        }
        unsigned lfsr = 1;
        for (unsigned round = 0; round < 24; ++round) {
            theta(a);
            rho_and_pi(a);
            chi(a);
            for (unsigned j = 0; j < 7; ++j) { // iota
                a[0] ^= std::uint64_t{lfsr & 1} << ((1 << j) - 1);
                lfsr = (lfsr << 1) ^ (lfsr >> 7) * 0x171;
            }
        }
        for (unsigned lane = 0; lane < 25; ++lane) {
            store(address + 8 * lane, static_cast<std::uint32_t>(a[lane]));
            store(address + 8 * lane + 4, static_cast<std::uint32_t>(a[lane] >> 32));
        }
    }

    static void theta(State& a) {
        std::array<std::uint64_t, 5> parity{};
#pragma GCC unroll 25
        for (unsigned lane = 0; lane < 25; ++lane) {
            parity[lane % 5] ^= a[lane];
        }
#pragma GCC unroll 25
        for (unsigned lane = 0; lane < 25; ++lane) {
            a[lane] ^= parity[(lane + 4) % 5] ^ std::rotl(parity[(lane + 1) % 5], 1);
        }
    }

    static void rho_and_pi(State& a) {
        unsigned x = 1;
        unsigned y = 0;
        std::uint64_t moving = a[1];
#pragma GCC unroll 24
        for (int t = 0; t < 24; ++t) {
            x = std::exchange(y, (2 * x + 3 * y) % 5);
            moving = std::exchange(a[x + 5 * y], std::rotl(moving, (t + 1) * (t + 2) / 2));
        }
    }

    static void chi(State& a) {
        const State b = a;
#pragma GCC unroll 25
        for (unsigned lane = 0; lane < 25; ++lane) {
            const unsigned row = lane - lane % 5;
            a[lane] ^= ~b[row + (lane + 1) % 5] & b[row + (lane + 2) % 5];
        }
    }
};
PKBENCH_PLUGIN(Keccak);
