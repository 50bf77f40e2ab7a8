// The calls that act on names and folders.
#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

u32 new_permissions(const System& system, u32 mode) { return mode & ~system.creation_mask & 07777; }

i64 make_folder(System& system, const Place& place, u32 mode) {
    const FilePointer folder = system.tree.make(File::Type::Folder);
    folder->permissions = new_permissions(system, mode);
    system.tree.consult(place);
    return system.tree.add(place, folder);
}

i64 store_working_folder(System& system, u32 address, u32 size) {
    std::string path = system.tree.working_folder()->path;
    if (path.empty()) {
        return kNoSuchFile;
    }
    path.resize(std::max<std::size_t>(path.size() - 1, 1));
    if (path.size() >= size) {
        return kOutOfRange;
    }
    system.space.write(address, path + '\0');
    return static_cast<i64>(path.size() + 1);
}

// A record is the file's number, the next record's position, its own length and the name. The
// 64-bit form has the type before the name, and the old one has it last.
template <class Field>
i64 store_entries(System& system, const Arguments& a) {
    constexpr u32 kField = sizeof(Field);
    const FilePointer folder = system.files.file(a[0]);
    if (!folder || !folder->is_folder()) {
        return folder ? kNotAFolder : kBadDescriptor;
    }
    u32 used = 0;
    for (const auto& [name, file] : system.files.entries(a[0])) {
        const u32 size = ((2 * kField) + 4 + name.size() + kField - 1) / kField * kField;
        if (size > a[2] - used) {
            return used == 0 ? i64{kInvalid} : used;
        }
        const auto type = static_cast<char>(file->mode() >> 12);
        std::string tail = kField == 8 ? type + name : name;
        tail.resize(size - (2 * kField) - 2);
        tail.back() = kField == 8 ? '\0' : type;
        const auto next = static_cast<Field>(system.files.seek(a[0], 1, OpenFiles::From::Here));
        system.space.store(a[1] + used, std::array{Field{file->number}, next});
        system.space.store(a[1] + used + (2 * kField), static_cast<u16>(size));
        system.space.write(a[1] + used + (2 * kField) + 2, tail);
        used += size;
    }
    return used;
}

} // namespace

Place place_at(System& system, u32 folder, u32 address) {
    const std::string path = system.space.read_string(address, kMaxPathBytes);
    const FilePointer from = system.files.file(folder);
    if (folder == kWorkingFolder || path.starts_with('/') || (from && from->is_folder())) {
        return system.tree.locate(path, from);
    }
    Place nowhere;
    nowhere.path = path;
    nowhere.error = from ? kNotAFolder : kBadDescriptor;
    return nowhere;
}

Answer path_call(System& system, Call call, const Arguments& a) {
    constexpr u32 kRemoveFolder = 0x200;
    FileTree& tree = system.tree;
    const auto path = [&](u32 index) { return place_at(system, kWorkingFolder, a[index]); };
    const auto at = [&](u32 index) { return place_at(system, a[index], a[index + 1]); };
    const auto open = [&](const Place& place, u32 flags, u32 mode) {
        return system.files.open(place, flags, new_permissions(system, mode));
    };
    const auto if_found = [&](const Place& place, const auto& act) -> i64 {
        const FilePointer file = tree.consult(place);
        return file ? act(file) : place.error;
    };
    const auto succeed = [](const FilePointer&) { return 0; };
    const auto not_a_link = [](const FilePointer&) { return kInvalid; };
    const auto enter = [&](const FilePointer& file) { return tree.enter(file); };
    const auto truncate = [&](u64 size) {
        return if_found(path(0),
                        [&](const auto& file) { return system.files.resize(*file, size); });
    };
    switch (call) {
    case "open"_call: return open(path(0), a[1], a[2]);
    case "openat"_call: return open(at(0), a[2], a[3]);
    case "creat"_call: return open(path(0), kWriteOnly | kCreate | kTruncate, a[1]);
    case "truncate"_call: return truncate(a[1]);
    case "truncate64"_call: return truncate(wide(a[1], a[2]));
    case "access"_call: return if_found(path(0), succeed);
    case "faccessat"_call:
    case "faccessat2"_call: return if_found(at(0), succeed);
    case "readlink"_call: return if_found(path(0), not_a_link);
    case "readlinkat"_call: return if_found(at(0), not_a_link);
    // As on a file system that has no links, so that a program falls back on renaming or copying.
    case "link"_call:
    case "linkat"_call:
    case "symlink"_call:
    case "symlinkat"_call: return kNotPermitted;

    case "mkdir"_call: return make_folder(system, path(0), a[1]);
    case "mkdirat"_call: return make_folder(system, at(0), a[2]);
    case "unlink"_call: return tree.remove(path(0), false);
    case "rmdir"_call: return tree.remove(path(0), true);
    case "unlinkat"_call: return tree.remove(at(0), (a[2] & kRemoveFolder) != 0);
    case "rename"_call: return tree.rename(path(0), path(1));
    case "renameat"_call: return tree.rename(at(0), at(2));
    case "renameat2"_call: return a[4] == 0 ? tree.rename(at(0), at(2)) : kInvalid;

    case "chdir"_call: return if_found(path(0), enter);
    case "fchdir"_call:
        return system.files.file(a[0]) ? enter(system.files.file(a[0])) : kBadDescriptor;
    case "getcwd"_call: return store_working_folder(system, a[0], a[1]);
    case "getdents"_call: return store_entries<u32>(system, a);
    case "getdents64"_call: return store_entries<u64>(system, a);
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
