#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

// PROT_READ, PROT_WRITE and PROT_EXEC are Memory's bits. Any access implies reading.
u8 permissions_of(u32 protection) {
    const u8 asked = protection & (Memory::kRead | Memory::kWrite | Memory::kExecute);
    return asked == 0 ? 0 : asked | Memory::kRead;
}

bool is_page(u32 address) { return address % Memory::kPageBytes == 0; }

// A file is mapped by copying it.
i64 map(System& system, const Arguments& a) {
    constexpr u32 kShared = 0x01;
    constexpr u32 kFixed = 0x10 | 0x100000;
    constexpr u32 kAnonymous = 0x20;
    const auto [hint, size, protection, flags, descriptor, first_page] = a;
    const bool from_file = (flags & kAnonymous) == 0;
    if ((flags & kFixed) != 0 ||
        (from_file && (flags & kShared) != 0 && (protection & Memory::kWrite) != 0)) {
        throw Failure("unsupported mmap: at a fixed address, or writing through to a file");
    }
    if (size == 0) {
        return kInvalid;
    }
    if (from_file && system.files.readable(descriptor, 0) < 0) {
        return kBadDescriptor;
    }
    const u32 address = system.space.map(whole_pages(size), Memory::kRead | Memory::kWrite);
    if (from_file) {
        const u64 offset = u64{first_page} * Memory::kPageBytes;
        file_call(system, "pread64"_call,
                  {descriptor, address, size, 0, static_cast<u32>(offset),
                   static_cast<u32>(offset >> 32)});
    }
    system.space.protect(address, whole_pages(size), permissions_of(protection));
    return address;
}

Answer remap(AddressSpace& space, const Arguments& a) {
    constexpr u32 kMayMove = 1;
    const u64 old_size = whole_pages(a[1]);
    const u64 new_size = whole_pages(a[2]);
    if (a[3] > kMayMove) {
        return std::nullopt;
    }
    if (!is_page(a[0]) || old_size == 0 || new_size == 0) {
        return kInvalid;
    }
    if (new_size <= old_size) {
        space.unmap(a[0] + static_cast<u32>(new_size), old_size - new_size);
        return a[0];
    }
    return a[3] == kMayMove ? i64{space.move_mapping(a[0], old_size, new_size)} : kNoMemory;
}

} // namespace

Answer memory_call(System& system, Call call, const Arguments& a) {
    constexpr u32 kDontNeed = 4;
    AddressSpace& space = system.space;
    switch (call) {
    case "brk"_call: return space.move_break(a[0]);
    case "mmap2"_call: return map(system, a);
    case "mremap"_call: return remap(space, a);
    case "munmap"_call:
        if (!is_page(a[0]) || a[1] == 0) {
            return kInvalid;
        }
        space.unmap(a[0], whole_pages(a[1]));
        return 0;
    case "mprotect"_call:
        if (!is_page(a[0])) {
            return kInvalid;
        }
        return space.protect(a[0], whole_pages(a[1]), permissions_of(a[2])) ? 0 : kNoMemory;
    case "madvise"_call:
        if (!is_page(a[0])) {
            return kInvalid;
        }
        if (a[2] == kDontNeed) {
            space.clear(a[0], whole_pages(a[1]));
        }
        return 0;
    case "mlock"_call: // nothing is ever swapped out
    case "munlock"_call:
    case "mlockall"_call:
    case "munlockall"_call:
    case "msync"_call:
    case "cacheflush"_call: return 0; // changed code is noticed without it
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
