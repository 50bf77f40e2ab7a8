#include "os/failure.hpp"
#include "os/linux.hpp"
#include "os/linux_numbers.hpp"
#include "os/start_up.hpp"

namespace pkbench::os {
namespace {

using From = FileSystem::From;
using Status = std::optional<FileSystem::Status>;

constexpr u32 kBlockBytes = 4096;

i64 wide(u32 low, u32 high) { return static_cast<i64>(u64{high} << 32 | low); }

std::string path_at(System& system, u32 address) {
    return system.space.read_string(address, kMaxPathBytes);
}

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

// A 64-bit argument starts in an even register.
i64 transfer_at(System& system, Transfer transfer, const Arguments& a) {
    const i64 before = system.files.seek(a[0], 0, From::Here);
    if (const i64 error = system.files.seek(a[0], wide(a[4], a[5]), From::Start); error < 0) {
        return error;
    }
    const i32 count = (system.*transfer)(a[0], a[1], a[2]);
    system.files.seek(a[0], before, From::Start);
    return count;
}

i64 duplicate_onto(FileSystem& files, u32 descriptor, u32 target) {
    if (files.flags(descriptor) < 0) {
        return kBadDescriptor;
    }
    if (target == descriptor) {
        return target;
    }
    files.close(target);
    return files.duplicate(descriptor, target);
}

Answer control(FileSystem& files, const Arguments& a) {
    switch (a[1]) {
    case 0: return files.duplicate(a[0], a[2]);    // F_DUPFD
    case 1:                                        // F_GETFD
    case 2: return std::min(files.flags(a[0]), 0); // F_SETFD, which matters only to exec
    case 3: return files.flags(a[0]);              // F_GETFL
    default: return std::nullopt;
    }
}

u32 mode_of(FileSystem::Type type) {
    switch (type) {
    case FileSystem::Type::Regular: return 0100644;
    case FileSystem::Type::Pipe: return 0010600;
    default: return 0020666;
    }
}

u32 size_of(const FileSystem::Status& status) {
    return status.type == FileSystem::Type::Regular ? static_cast<u32>(status.size) : 0;
}

// struct stat64, a word at a time. Every time in it is the epoch.
i64 store_stat64(System& system, const Status& status, i32 error, u32 address) {
    if (!status) {
        return error;
    }
    std::array<u32, 26> words{};
    words[3] = words[24] = status->number;
    words[4] = mode_of(status->type);
    words[5] = 1; // links
    words[6] = words[7] = kUserId;
    words[12] = size_of(*status);
    words[14] = kBlockBytes;
    words[16] = (words[12] + 511) / 512;
    system.space.store(address, words);
    return 0;
}

// struct statx, likewise.
i64 store_statx(System& system, const Status& status, i32 error, u32 address) {
    if (!status) {
        return error;
    }
    std::array<u32, 64> words{};
    words[0] = 0x7ff; // STATX_BASIC_STATS
    words[1] = kBlockBytes;
    words[4] = 1; // links
    words[5] = words[6] = kUserId;
    words[7] = mode_of(status->type);
    words[8] = status->number;
    words[10] = size_of(*status);
    words[12] = (words[10] + 511) / 512;
    system.space.store(address, words);
    return 0;
}

// An empty path means the descriptor itself.
i64 status_at(System& system, const Arguments& a, decltype(store_statx) store, u32 address) {
    const std::string path = path_at(system, a[1]);
    return path.empty() ? store(system, system.files.status(a[0]), kBadDescriptor, address)
                        : store(system, system.files.status(path), kNoSuchFile, address);
}

} // namespace

// The working folder is the only one, so the calls that take a folder's descriptor ignore it.
Answer file_call(System& system, u32 number, const Arguments& a) {
    FileSystem& files = system.files;
    const auto path = [&](u32 index) { return path_at(system, a[index]); };
    const auto if_open = [&](i32 result) {
        return files.flags(a[0]) < 0 ? kBadDescriptor : result;
    };
    switch (number) {
    case "read"_call: return system.read(a[0], a[1], a[2]);
    case "write"_call: return system.write(a[0], a[1], a[2]);
    case "readv"_call: return transfer_vector(system, &System::read, a);
    case "writev"_call: return transfer_vector(system, &System::write, a);
    case "pread64"_call: return transfer_at(system, &System::read, a);
    case "pwrite64"_call: return transfer_at(system, &System::write, a);
    case "lseek"_call: return seek(system, a[0], static_cast<i32>(a[1]), a[2]);
    case "_llseek"_call: return seek_far(system, a);
    case "ftruncate"_call: return files.resize(a[0], a[1]);
    case "ftruncate64"_call: return files.resize(a[0], static_cast<u64>(wide(a[2], a[3])));
    case "fsync"_call:
    case "fdatasync"_call: return if_open(0);

    case "open"_call: return files.open(path(0), a[1]);
    case "openat"_call: return files.open(path(1), a[2]);
    case "creat"_call: return files.open(path(0), kWriteOnly | kCreate | kTruncate);
    case "close"_call: return files.close(a[0]);
    case "dup"_call: return files.duplicate(a[0], 0);
    case "dup2"_call:
    case "dup3"_call: return duplicate_onto(files, a[0], a[1]);
    case "fcntl"_call:
    case "fcntl64"_call: return control(files, a);
    case "ioctl"_call: return if_open(kNotATerminal);

    case "stat64"_call:
    case "lstat64"_call: return store_stat64(system, files.status(path(0)), kNoSuchFile, a[1]);
    case "fstat64"_call: return store_stat64(system, files.status(a[0]), kBadDescriptor, a[1]);
    case "fstatat64"_call: return status_at(system, a, store_stat64, a[2]);
    case "statx"_call: return status_at(system, a, store_statx, a[4]);
    case "access"_call: return files.status(path(0)) ? 0 : kNoSuchFile;
    case "faccessat"_call: return files.status(path(1)) ? 0 : kNoSuchFile;
    case "readlink"_call: return files.status(path(0)) ? kInvalid : kNoSuchFile;
    case "readlinkat"_call: return files.status(path(1)) ? kInvalid : kNoSuchFile;
    case "unlink"_call: return files.remove(path(0));
    case "unlinkat"_call: return files.remove(path(1));
    case "rename"_call: return files.rename(path(0), path(1));
    case "renameat"_call: return files.rename(path(1), path(3));
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
