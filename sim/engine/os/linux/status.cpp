// The calls that read or set what is known about a file, or about the file system.
#include <functional>

#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

constexpr u32 kBlockBytes = 4096;

// What a call does with its file, once that is found.
using Act = std::function<void(File&)>;

// struct stat64, a word at a time.
Act store_stat64(System& system, u32 address) {
    return [&system, address](const File& file) {
        std::array<u32, 26> words{};
        words[3] = words[24] = file.number;
        words[4] = file.mode();
        words[5] = 1; // links
        words[6] = words[7] = kUserId;
        words[12] = static_cast<u32>(file.size());
        words[14] = kBlockBytes;
        words[16] = (words[12] + 511) / 512;
        words[18] = words[20] = words[22] = file.modified_seconds;
        system.space.store(address, words);
    };
}

// struct statx, likewise.
Act store_statx(System& system, u32 address) {
    return [&system, address](const File& file) {
        std::array<u32, 64> words{};
        words[0] = 0x7ff; // STATX_BASIC_STATS
        words[1] = kBlockBytes;
        words[4] = 1; // links
        words[5] = words[6] = kUserId;
        words[7] = file.mode();
        words[8] = file.number;
        words[10] = static_cast<u32>(file.size());
        words[12] = (words[10] + 511) / 512;
        words[16] = words[24] = words[28] = file.modified_seconds;
        system.space.store(address, words);
    };
}

// struct statfs, or with 64-bit counts statfs64, of an empty tmpfs of 1 GB.
template <class Count>
Act store_statfs(System& system, u32 address) {
    return [&system, address](const File&) {
        constexpr u32 kTmpfs = 0x01021994;
        constexpr Count kBlocks = (1 << 30) / kBlockBytes;
        constexpr Count kFiles = FileTree::kMaxFiles;
        const std::array counts{kBlocks, kBlocks, kBlocks, kFiles, kFiles};
        system.space.store(address, std::array{kTmpfs, kBlockBytes});
        system.space.store(address + 8, counts);
        system.space.store(address + 8 + sizeof counts, std::array<u32, 9>{0, 0, 255, kBlockBytes});
    };
}

Act set_permissions(u32 mode) {
    return [mode](File& file) { file.permissions = mode & 07777; };
}

// `address` has the time of access and then that of modification, which is the one kept.
template <class Field>
Act set_time(System& system, u32 address) {
    return [&system, address](File& file) {
        constexpr u32 kNow = (1 << 30) - 1;
        constexpr u32 kOmit = (1 << 30) - 2;
        const auto times = address == 0 ? std::array<Field, 4>{0, 0, 0, kNow}
                                        : system.space.load<std::array<Field, 4>>(address);
        const auto fraction = static_cast<u32>(times[3]);
        if (fraction != kOmit) {
            file.modified_seconds =
                static_cast<u32>(fraction == kNow ? system.clock.now() / Clock::kSecond : times[2]);
        }
    };
}

i64 act_on(const FilePointer& file, i32 error, const Act& act) {
    if (file && act) {
        act(*file);
    }
    return file ? 0 : error;
}

} // namespace

Answer status_call(System& system, Call call, const Arguments& a) {
    const auto in_folder = [&](u32 folder, u32 address, const Act& act) {
        const Place place = place_at(system, folder, address);
        return act_on(system.tree.consult(place), place.error, act);
    };
    const auto by_path = [&](const Act& act) { return in_folder(kWorkingFolder, a[0], act); };
    const auto by_descriptor = [&](const Act& act) {
        return act_on(system.files.file(a[0]), kBadDescriptor, act);
    };
    // With no path, these act on the descriptor itself.
    const auto at = [&](const Act& act) {
        const bool itself =
            a[0] != kWorkingFolder && (a[1] == 0 || system.space.load<u8>(a[1]) == 0);
        return itself ? by_descriptor(act) : in_folder(a[0], a[1], act);
    };
    switch (call) {
    case "stat64"_call:
    case "lstat64"_call: return by_path(store_stat64(system, a[1]));
    case "fstat64"_call: return by_descriptor(store_stat64(system, a[1]));
    case "fstatat64"_call: return at(store_stat64(system, a[2]));
    case "statx"_call: return at(store_statx(system, a[4]));
    case "statfs"_call: return by_path(store_statfs<u32>(system, a[1]));
    case "fstatfs"_call: return by_descriptor(store_statfs<u32>(system, a[1]));
    case "statfs64"_call: return by_path(store_statfs<u64>(system, a[2]));
    case "fstatfs64"_call: return by_descriptor(store_statfs<u64>(system, a[2]));

    case "chmod"_call: return by_path(set_permissions(a[1]));
    case "fchmod"_call: return by_descriptor(set_permissions(a[1]));
    case "fchmodat"_call: return at(set_permissions(a[2]));
    case "utimes"_call: return by_path(set_time<u32>(system, a[1]));
    case "futimesat"_call:
    case "utimensat"_call: return at(set_time<u32>(system, a[2]));
    case "utimensat_time64"_call: return at(set_time<u64>(system, a[2]));
    // There is one user, who owns everything.
    case "chown32"_call:
    case "lchown32"_call: return by_path(nullptr);
    case "fchown32"_call: return by_descriptor(nullptr);
    case "fchownat"_call: return at(nullptr);

    case "getxattr"_call:
    case "lgetxattr"_call:
    case "fgetxattr"_call:
    case "listxattr"_call:
    case "llistxattr"_call:
    case "flistxattr"_call:
    case "setxattr"_call:
    case "fsetxattr"_call: return kNotSupported;
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
