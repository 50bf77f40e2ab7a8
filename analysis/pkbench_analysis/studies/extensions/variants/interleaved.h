// Keccak-f[1600] with each lane held as its even bits and its odd bits, so that a rotation of 64
// bits is two of 32 (Bertoni and others, "Keccak implementation overview", section 2.1). It uses
// Zbkb where the core has it, and replaces PQClean's permutation.
#if !defined(__ASSEMBLER__) && !defined(INTERLEAVED_H)
#define INTERLEAVED_H
#include <stdint.h>

#include "in_place_of.h"

#ifdef __riscv_zbkb
#define ZBKB(text, ...)                                                                            \
    __extension__({                                                                                \
        uint32_t result_;                                                                          \
        __asm__(text : "=r"(result_) : __VA_ARGS__);                                               \
        result_;                                                                                   \
    })
#define ROTATED(x, n) ((n) % 32 ? ZBKB("rori %0, %1, %2", "r"(x), "i"(-(n) & 31)) : (x))
#define AND_NOT(a, b) ZBKB("andn %0, %1, %2", "r"(a), "r"(b))
#define LOW_HALVES(a, b) ZBKB("pack %0, %1, %2", "r"(a), "r"(b))
#define UNZIPPED(x) ZBKB("unzip %0, %1", "r"(x))
#define ZIPPED(x) ZBKB("zip %0, %1", "r"(x))
#else
static inline uint32_t bits_swapped(uint32_t x, uint32_t mask, unsigned distance) {
    const uint32_t change = (x ^ x >> distance) & mask;
    return x ^ change ^ change << distance;
}
#define SWAPPED_1(x) bits_swapped(x, 0x22222222, 1)
#define SWAPPED_2(x) bits_swapped(x, 0x0c0c0c0c, 2)
#define SWAPPED_4(x) bits_swapped(x, 0x00f000f0, 4)
#define SWAPPED_8(x) bits_swapped(x, 0x0000ff00, 8)
#define ROTATED(x, n) ((x) << ((n) & 31) | (x) >> (-(n) & 31))
#define AND_NOT(a, b) ((a) & ~(b))
#define LOW_HALVES(a, b) (((a) & 0xffff) | (b) << 16)
#define UNZIPPED(x) SWAPPED_8(SWAPPED_4(SWAPPED_2(SWAPPED_1(x))))
#define ZIPPED(x) SWAPPED_1(SWAPPED_2(SWAPPED_4(SWAPPED_8(x))))
#endif

typedef struct {
    uint32_t even, odd;
} Lane;

#define LANE_XOR(a, b) ((Lane){(a).even ^ (b).even, (a).odd ^ (b).odd})
#define LANE_ROTATED(a, n)                                                                         \
    ((n) % 2 ? (Lane){ROTATED((a).odd, (n) / 2 + 1), ROTATED((a).even, (n) / 2)}                   \
             : (Lane){ROTATED((a).even, (n) / 2), ROTATED((a).odd, (n) / 2)})
// The end of theta, then rho, for one lane.
#define LANE_MOVED(lane, n) LANE_ROTATED(LANE_XOR(from[lane], theta[(lane) % 5]), n)

__attribute__((always_inline)) static inline void keccak_chi(Lane* to, Lane a, Lane b, Lane c,
                                                             Lane d, Lane e) {
    const Lane row[7] = {a, b, c, d, e, a, b};
#pragma GCC unroll 5
    for (unsigned x = 0; x < 5; ++x) {
        to[x].even = row[x].even ^ AND_NOT(row[x + 2].even, row[x + 1].even);
        to[x].odd = row[x].odd ^ AND_NOT(row[x + 2].odd, row[x + 1].odd);
    }
}

// A round without iota. Pi is the choice of the lanes that make each row.
static inline void keccak_round(const Lane* from, Lane* to) {
    Lane parity[5], theta[5];
#pragma GCC unroll 25
    for (unsigned lane = 0; lane < 25; ++lane) {
        parity[lane % 5] = lane < 5 ? from[lane] : LANE_XOR(parity[lane % 5], from[lane]);
    }
#pragma GCC unroll 5
    for (unsigned x = 0; x < 5; ++x) {
        theta[x] = LANE_XOR(parity[(x + 4) % 5], LANE_ROTATED(parity[(x + 1) % 5], 1));
    }
    keccak_chi(to + 0, LANE_MOVED(0, 0), LANE_MOVED(6, 44), LANE_MOVED(12, 43), LANE_MOVED(18, 21),
               LANE_MOVED(24, 14));
    keccak_chi(to + 5, LANE_MOVED(3, 28), LANE_MOVED(9, 20), LANE_MOVED(10, 3), LANE_MOVED(16, 45),
               LANE_MOVED(22, 61));
    keccak_chi(to + 10, LANE_MOVED(1, 1), LANE_MOVED(7, 6), LANE_MOVED(13, 25), LANE_MOVED(19, 8),
               LANE_MOVED(20, 18));
    keccak_chi(to + 15, LANE_MOVED(4, 27), LANE_MOVED(5, 36), LANE_MOVED(11, 10),
               LANE_MOVED(17, 15), LANE_MOVED(23, 56));
    keccak_chi(to + 20, LANE_MOVED(2, 62), LANE_MOVED(8, 55), LANE_MOVED(14, 39),
               LANE_MOVED(15, 41), LANE_MOVED(21, 2));
}

__attribute__((noinline, unused)) static void keccak_interleaved(uint64_t* state) {
    // FIPS 202's round constants, interleaved.
    static const Lane iota[24] = {
        {1, 0x00000000}, {0, 0x00000089}, {0, 0x8000008b}, {0, 0x80008080}, {1, 0x0000008b},
        {1, 0x00008000}, {1, 0x80008088}, {1, 0x80000082}, {0, 0x0000000b}, {0, 0x0000000a},
        {1, 0x00008082}, {0, 0x00008003}, {1, 0x0000808b}, {1, 0x8000000b}, {1, 0x8000008a},
        {1, 0x80000081}, {0, 0x80000081}, {0, 0x80000008}, {0, 0x00000083}, {0, 0x80008003},
        {1, 0x80008088}, {0, 0x80000088}, {1, 0x00008000}, {0, 0x80008082}};
    Lane lanes[2][25];
    for (unsigned lane = 0; lane < 25; ++lane) {
        const uint32_t low = UNZIPPED((uint32_t)state[lane]);
        const uint32_t high = UNZIPPED((uint32_t)(state[lane] >> 32));
        lanes[0][lane] = (Lane){LOW_HALVES(low, high), LOW_HALVES(low >> 16, high >> 16)};
    }
    for (unsigned round = 0; round < 24; ++round) {
        Lane* const to = lanes[~round & 1];
        keccak_round(lanes[round & 1], to);
        to[0] = LANE_XOR(to[0], iota[round]);
    }
    for (unsigned lane = 0; lane < 25; ++lane) {
        const Lane each = lanes[0][lane];
        const uint32_t low = LOW_HALVES(each.even, each.odd);
        const uint32_t high = LOW_HALVES(each.even >> 16, each.odd >> 16);
        state[lane] = (uint64_t)ZIPPED(high) << 32 | ZIPPED(low);
    }
}

#define KeccakF1600_StatePermute IN_PLACE_OF(permute_unused, keccak_interleaved)
#endif
