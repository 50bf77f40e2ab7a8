// What compiled C++, atomics and thread-local variables call. With one thread, little is needed.
#include "linux.h"

REPLACEABLE void* __dso_handle;

REPLACEABLE void barrier(void) __asm__("__sync_synchronize");
void barrier(void) {}

#ifdef __arm__
// Thread-local variables lie after a header, whose address this returns. It may change only r0.
REPLACEABLE __attribute__((naked)) void* __aeabi_read_tp(void) {
    __asm__("ldr r0, =__thread_pointer\n"
            "bx lr\n"
            ".ltorg");
}
#endif

// Where a core has no instructions for these, GCC calls functions. Each has another name in C,
// where the real one is built in. The last arguments, which order memory among threads, are unread.
#define ATOMIC(type, name, bytes, parameters)                                                      \
    REPLACEABLE type name##bytes parameters __asm__("__atomic_" #name "_" #bytes);                 \
    type name##bytes parameters

#define UPDATE(type, name, bytes, result)                                                          \
    ATOMIC(type, name, bytes, (type * at, type value)) {                                           \
        const type old = *at;                                                                      \
        *at = (result);                                                                            \
        return old;                                                                                \
    }

#define ATOMICS(type, bytes)                                                                       \
    UPDATE(type, exchange, bytes, value)                                                           \
    UPDATE(type, store, bytes, value)                                                              \
    UPDATE(type, fetch_add, bytes, old + value)                                                    \
    UPDATE(type, fetch_sub, bytes, old - value)                                                    \
    UPDATE(type, fetch_and, bytes, (old & value))                                                  \
    UPDATE(type, fetch_or, bytes, old | value)                                                     \
    UPDATE(type, fetch_xor, bytes, old ^ value)                                                    \
    ATOMIC(type, load, bytes, (const type* at)) { return *at; }                                    \
    ATOMIC(_Bool, compare_exchange, bytes, (type * at, type * expected, type value)) {             \
        const _Bool equal = *at == *expected;                                                      \
        *expected = *at;                                                                           \
        *at = equal ? value : *at;                                                                 \
        return equal;                                                                              \
    }

ATOMICS(uint8_t, 1)
ATOMICS(uint16_t, 2)
ATOMICS(uint32_t, 4)
ATOMICS(uint64_t, 8)
