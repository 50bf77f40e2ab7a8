// What Linux's system calls and semihosting's both act on.
#pragma once

#include "os/address_space.hpp"
#include "os/files/open_files.hpp"

namespace pkbench::os {

struct System {
    // `request` must outlive it.
    explicit System(const Launch& request)
        : launch(request), space(request), tree(request), files(request, tree, entropy) {}

    // These return the number of bytes moved, or an error.
    i32 read(u32 descriptor, u32 address, u32 size) {
        const i32 count = files.readable(descriptor, size);
        if (count > 0) {
            files.read(descriptor, space.writable(address, static_cast<u32>(count)));
        }
        return count;
    }
    i32 write(u32 descriptor, u32 address, u32 size) {
        return files.write(descriptor, space.read(address, size));
    }

    const Launch& launch;
    Clock clock;
    Entropy entropy;
    AddressSpace space;
    FileTree tree;
    OpenFiles files;
    u32 creation_mask = 022;
    std::optional<int> exit_status;
};

} // namespace pkbench::os
