// Writes plans as x86-64 code that can stand in for a chain of handlers. It takes a handler's
// arguments, and whatever it cannot do it leaves by jumping to the handler of the op concerned.
#pragma once

#include <functional>
#include <span>

#include "exec/op.hpp"
#include "fast/host_code/graph.hpp"

#if defined(__x86_64__) && defined(__linux__) && !defined(PKBENCH_PORTABLE) &&                     \
    __has_include(<xbyak/xbyak.h>)
#define PKBENCH_HAS_HOST_CODE
#endif

namespace pkbench::host_code {

// Other blocks' code enters a block's this far past its handler.
constexpr std::size_t kEntryBytes = 16;

// How a direct exit reaches the next block: by `code` if that exists, or else through `link`.
struct Destination {
    const u8* code;
    const u8** link;
};

// The memory for code, of which the first `used` bytes are taken.
struct Buffer {
    std::span<u8> bytes;
    std::size_t used = 0;
};

// What all blocks share. It must come first in the buffer.
void write_shared_code(Buffer& buffer);

// Returns the block's new handler, or null if it does not fit. Each link is set to lead back to
// the interpreter.
Handler write_block(Buffer& buffer, const Plan& plan, std::span<const Op> ops, bool marks_skips,
                    const std::function<Destination(const Op& exit)>& destination_of);

} // namespace pkbench::host_code
