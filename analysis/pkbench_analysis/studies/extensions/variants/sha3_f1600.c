// In place of slhdsa-c's permutation.
#include "interleaved.h"

void keccak_f1600(uint64_t state[25]) { keccak_interleaved(state); }
