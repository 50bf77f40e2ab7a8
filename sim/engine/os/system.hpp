// What Linux's system calls and semihosting's both act on.
#pragma once

#include "os/address_space.hpp"
#include "os/files/open_files.hpp"

namespace pkbench::os {

// What our runtime's sbrk writes to standard error. It is caught here, since a redirect may drop
// it.
constexpr std::string_view kHeapIsFull = "pkbench: the heap is full";

struct System {
    // `request` must outlive it.
    explicit System(const Launch& request)
        : launch(request), space(request), tree(request), files(request, tree, entropy) {}

    // These return the number of bytes moved, or an error.
    i32 read(u32 descriptor, u32 address, u32 size) {
        const i32 count = files.readable(descriptor, size);
        if (count > 0) {
            files.read(descriptor, space.writable(address, static_cast<u32>(count)));
            tell(&Witness::read_file, descriptor, address, count);
        }
        return count;
    }
    i32 write(u32 descriptor, u32 address, u32 size) {
        const std::string_view bytes = space.read(address, size);
        heap_was_full = heap_was_full || (descriptor == 2 && bytes.starts_with(kHeapIsFull));
        const i32 count = files.write(descriptor, bytes);
        tell(&Witness::wrote_file, descriptor, address, count);
        return count;
    }

    const Launch& launch;
    Clock clock;
    Entropy entropy;
    AddressSpace space;
    FileTree tree;
    OpenFiles files;
    std::string machine_name; // as uname gives it
    u32 creation_mask = 022;
    std::optional<int> exit_status;
    bool heap_was_full = false;

private:
    void tell(decltype(&Witness::read_file) of, u32 descriptor, u32 address, i32 count) {
        const FilePointer file = space.witness != nullptr ? files.file(descriptor) : nullptr;
        if (count > 0 && file && file->type == File::Type::Regular) {
            const i64 end = files.seek(descriptor, 0, OpenFiles::From::Here);
            (space.witness->*of)(*file, end - count, address, count);
        }
    }
};

} // namespace pkbench::os
