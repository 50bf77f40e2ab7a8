// The calls that act on an open file.
#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

using From = OpenFiles::From;

i64 seek(System& system, u32 descriptor, i64 distance, u32 whence) {
    return whence > 2 ? kInvalid : system.files.seek(descriptor, distance, From(whence));
}

i64 seek_far(System& system, const Arguments& a) {
    const i64 position = seek(system, a[0], wide(a[2], a[1]), a[4]);
    if (position >= 0) {
        system.space.store(a[3], position);
    }
    return std::min<i64>(position, 0);
}

using Transfer = i32 (System::*)(u32, u32, u32);

i64 transfer_vector(System& system, Transfer transfer, const Arguments& a) {
    constexpr u32 kMaxPieces = 1024;
    if (a[2] > kMaxPieces) {
        return kInvalid;
    }
    i64 total = 0;
    for (u32 piece = 0; piece < a[2]; ++piece) {
        const auto [address, size] = system.space.load<std::array<u32, 2>>(a[1] + (8 * piece));
        const i32 count = (system.*transfer)(a[0], address, size);
        if (count < 0) {
            return count;
        }
        total += count;
    }
    return total;
}

i64 transfer_at(System& system, Transfer transfer, const Arguments& a) {
    const i64 before = system.files.seek(a[0], 0, From::Here);
    if (const i64 error = system.files.seek(a[0], wide(a[3], a[4]), From::Start); error < 0) {
        return error;
    }
    const i32 count = (system.*transfer)(a[0], a[1], a[2]);
    system.files.seek(a[0], before, From::Start);
    return count;
}

// No other process could hold a lock, so every lock is granted.
Answer control(System& system, const Arguments& a) {
    constexpr u16 kUnlocked = 2;
    OpenFiles& files = system.files;
    const i32 if_open = std::min(files.flags(a[0]), 0);
    switch (a[1]) {
    case 0:                                        // F_DUPFD
    case 1030: return files.duplicate(a[0], a[2]); // F_DUPFD_CLOEXEC
    case 1:                                        // F_GETFD
    case 2:                                        // F_SETFD, which matters only to exec
    case 6:                                        // F_SETLK
    case 7:                                        // F_SETLKW
    case 13:                                       // F_SETLK64
    case 14: return if_open;                       // F_SETLKW64
    case 3: return files.flags(a[0]);              // F_GETFL
    case 4: return files.set_flags(a[0], a[2]);    // F_SETFL
    case 5:                                        // F_GETLK
    case 12: system.space.store(a[2], kUnlocked); return if_open; // F_GETLK64
    default: return std::nullopt;
    }
}

} // namespace

Answer file_call(System& system, Call call, const Arguments& a) {
    OpenFiles& files = system.files;
    const auto if_open = [&](i32 result) {
        return files.flags(a[0]) < 0 ? kBadDescriptor : result;
    };
    switch (call) {
    case "read"_call: return system.read(a[0], a[1], a[2]);
    case "write"_call: return system.write(a[0], a[1], a[2]);
    case "readv"_call: return transfer_vector(system, &System::read, a);
    case "writev"_call: return transfer_vector(system, &System::write, a);
    case "pread64"_call: return transfer_at(system, &System::read, a);
    case "pwrite64"_call: return transfer_at(system, &System::write, a);
    case "lseek"_call: return seek(system, a[0], static_cast<i32>(a[1]), a[2]);
    case "_llseek"_call: return seek_far(system, a);
    case "ftruncate"_call: return files.resize(a[0], a[1]);
    case "ftruncate64"_call: return files.resize(a[0], static_cast<u64>(wide(a[1], a[2])));
    case "fsync"_call:
    case "fdatasync"_call:
    case "flock"_call:
    case "fadvise64_64"_call: return if_open(0);
    case "sync"_call: return 0;
    // A C library does these with plain reads and writes if it must.
    case "fallocate"_call: return kNotSupported;
    case "sendfile"_call:
    case "sendfile64"_call:
    case "copy_file_range"_call: return kNotImplemented;

    case "close"_call: return files.close(a[0]);
    case "dup"_call: return files.duplicate(a[0], 0);
    case "dup2"_call:
    case "dup3"_call: return files.duplicate_onto(a[0], a[1]);
    case "fcntl"_call:
    case "fcntl64"_call: return control(system, a);
    case "ioctl"_call: return if_open(kNotATerminal);
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
