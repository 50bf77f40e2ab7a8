#include "os/files/open_files.hpp"

#include <limits>

#include "os/failure.hpp"

namespace pkbench::os {
namespace {

using Type = File::Type;

constexpr u32 kAccessMode = kWriteOnly | kReadAndWrite;
constexpr u32 kNoBlocking = 04000;
constexpr i64 kMaxPosition = i64{1} << 40;
// What it costs to list one entry of a folder, in bytes copied.
constexpr u64 kEntryCost = 512;
constexpr u64 kMaxListed = 200'000;

} // namespace

OpenFiles::OpenFiles(const Launch& launch, FileTree& tree, Entropy& entropy)
    : launch_(launch), tree_(tree), entropy_(entropy),
      standard_input_(tree.locate("/dev/stdin").file) {
    install(standard_input_, 0);
    open(tree.locate("/dev/stdout"), kWriteOnly);
    open(tree.locate("/dev/stderr"), kWriteOnly);
    for (const Redirect& each : launch.redirects) {
        redirect(each);
    }
}

void OpenFiles::redirect(const Redirect& redirect) {
    const u32 flags = kWriteOnly | kCreate | (redirect.append ? kAppend : kTruncate);
    const i32 source = redirect.path.empty() ? duplicate(redirect.original, 0)
                                             : open(tree_.locate(redirect.path), flags);
    if (source < 0) {
        throw Failure("cannot redirect its output to " + redirect.path +
                      ", which is not a file in one of the guest's folders");
    }
    duplicate_onto(source, redirect.descriptor);
    close(source);
}

OpenFiles::OpenFile* OpenFiles::opened(u32 descriptor) const {
    return descriptor < descriptors_.size() ? descriptors_[descriptor].get() : nullptr;
}

i32 OpenFiles::install(std::shared_ptr<OpenFile> file, u32 lowest) {
    u32 descriptor = lowest;
    while (opened(descriptor) != nullptr) {
        ++descriptor;
    }
    if (descriptor >= kMaxOpen) {
        throw Failure("opened more than " + std::to_string(kMaxOpen) + " files at once");
    }
    descriptors_.resize(std::max<std::size_t>(descriptors_.size(), descriptor + 1));
    descriptors_[descriptor] = std::move(file);
    return static_cast<i32>(descriptor);
}

i32 OpenFiles::install(const FilePointer& file, u32 flags) {
    const u32 kept = flags & (kAccessMode | kAppend | kNoBlocking);
    return install(std::make_shared<OpenFile>(OpenFile{file, kept, 0, {}}), 0);
}

i32 OpenFiles::open(const Place& place, u32 flags, u32 permissions) {
    const auto has = [&](u32 flag) { return (flags & flag) != 0; };
    FilePointer file = place.file;
    if (has(kCreate) && (!file || has(kExclusive))) {
        // What the guest would have found here matters, unless it means to overwrite it.
        if (!has(kTruncate)) {
            tree_.consult(place);
        }
        file = tree_.make(Type::Regular);
        file->permissions = permissions;
        const i32 error = tree_.add(place, file);
        return error != 0 ? error : install(file, flags);
    }
    if (has(kCreate) && has(kTruncate)) {
        place.folder->consulted = true;
    } else if (!tree_.consult(place, has(kWriteOnly) ? Wish::Write : Wish::Read)) {
        return place.error;
    }
    if (has(folder_only_flag) && !file->is_folder()) {
        return kNotAFolder;
    }
    if (has(kUnnamed)) {
        return install(tree_.make(Type::Regular), flags);
    }
    if (file->is_folder() && has(kAccessMode | kCreate)) {
        return kIsAFolder;
    }
    if (has(kTruncate) && file->type == Type::Regular) {
        file->changed.emplace();
    }
    return install(file, flags);
}

i32 OpenFiles::open_constant(std::string_view content) {
    return install(tree_.make(Type::Regular, content), 0);
}

i32 OpenFiles::close(u32 descriptor) {
    if (opened(descriptor) == nullptr) {
        return kBadDescriptor;
    }
    descriptors_[descriptor].reset();
    return 0;
}

i32 OpenFiles::duplicate(u32 descriptor, u32 lowest) {
    if (opened(descriptor) == nullptr || lowest >= kMaxOpen) {
        return kBadDescriptor;
    }
    return install(descriptors_[descriptor], lowest);
}

i32 OpenFiles::duplicate_onto(u32 descriptor, u32 target) {
    if (opened(descriptor) == nullptr) {
        return kBadDescriptor;
    }
    if (target == descriptor) {
        return static_cast<i32>(target);
    }
    close(target);
    return duplicate(descriptor, target);
}

i32 OpenFiles::flags(u32 descriptor) const {
    const OpenFile* open = opened(descriptor);
    return open == nullptr ? kBadDescriptor : static_cast<i32>(open->flags);
}

i32 OpenFiles::set_flags(u32 descriptor, u32 flags) {
    OpenFile* open = opened(descriptor);
    if (open == nullptr) {
        return kBadDescriptor;
    }
    open->flags = (open->flags & kAccessMode) | (flags & (kAppend | kNoBlocking));
    return 0;
}

FilePointer OpenFiles::file(u32 descriptor) const {
    const OpenFile* open = opened(descriptor);
    return open == nullptr ? nullptr : open->file;
}

i32 OpenFiles::readable(u32 descriptor, u32 wanted) {
    const OpenFile* open = opened(descriptor);
    if (open == nullptr || (open->flags & kWriteOnly) != 0 || open->file->type == Type::Pipe) {
        return kBadDescriptor;
    }
    if (open->file->is_folder()) {
        return kIsAFolder;
    }
    if (open->file == standard_input_ && standard_input_->size() == 0) {
        tree_.note_missed("/dev/stdin", Wish::Read);
    }
    u64 count = std::min<u64>(wanted, std::numeric_limits<i32>::max());
    if (open->file->type != Type::Zeros && open->file->type != Type::Random) {
        const u64 size = open->file->content().size();
        count = std::min(count, size - std::min(open->position, size));
    }
    return static_cast<i32>(count);
}

void OpenFiles::read(u32 descriptor, std::span<u8> into) {
    OpenFile& open = *opened(descriptor);
    if (open.file->type == Type::Random) {
        entropy_.fill(into);
    } else if (open.file->type == Type::Zeros) {
        std::ranges::fill(into, 0);
    } else if (!into.empty()) {
        open.position += open.file->content().copy(reinterpret_cast<char*>(into.data()),
                                                   into.size(), open.position);
    }
}

// Bytes that are later overwritten count too, so that a flood ends wherever it is aimed.
void OpenFiles::count_output(u64 bytes) {
    if (bytes > launch_.max_output_bytes - output_bytes_) {
        throw Failure("wrote more than the limit of " + size_text(launch_.max_output_bytes) +
                      " of output, which --max-output sets");
    }
    output_bytes_ += bytes;
}

i32 OpenFiles::write(u32 descriptor, std::string_view bytes) {
    OpenFile* open = opened(descriptor);
    if (open == nullptr || (open->flags & kAccessMode) == 0) {
        return kBadDescriptor;
    }
    File& file = *open->file;
    count_output(bytes.size());
    if (!bytes.empty() && (file.type == Type::Regular || file.type == Type::Pipe)) {
        std::string& content = file.edit();
        if (file.type == Type::Pipe || (open->flags & kAppend) != 0) {
            open->position = content.size();
        }
        if (open->position > content.size()) {
            resize(descriptor, open->position);
        }
        content.replace(open->position, bytes.size(), bytes);
        open->position += bytes.size();
    }
    return static_cast<i32>(bytes.size());
}

i64 OpenFiles::seek(u32 descriptor, i64 distance, From from) {
    OpenFile* open = opened(descriptor);
    if (open == nullptr) {
        return kBadDescriptor;
    }
    if (open->file->type != Type::Regular && !open->file->is_folder()) {
        return open->file->type == Type::Pipe ? kCannotSeek : 0;
    }
    const u64 end = open->file->content().size();
    const auto base = static_cast<i64>(from == From::Start ? 0
                                       : from == From::End ? end
                                                           : open->position);
    if (distance < -base || distance > kMaxPosition - base) {
        return kInvalid;
    }
    open->position = static_cast<u64>(base + distance);
    return base + distance;
}

i32 OpenFiles::resize(u32 descriptor, u64 size) {
    const OpenFile* open = opened(descriptor);
    if (open == nullptr) {
        return kBadDescriptor;
    }
    return (open->flags & kAccessMode) == 0 ? kInvalid : resize(*open->file, size);
}

i32 OpenFiles::resize(File& file, u64 size) {
    if (file.type != Type::Regular) {
        return file.is_folder() ? kIsAFolder : kInvalid;
    }
    count_output(size - std::min(size, file.size()));
    file.edit().resize(size);
    return 0;
}

std::span<const OpenFiles::Entry> OpenFiles::entries(u32 descriptor) {
    OpenFile& open = *opened(descriptor);
    if (open.position == 0) {
        const FilePointer parent = open.file->parent.lock();
        open.entries = {{".", open.file}, {"..", parent ? parent : open.file}};
        open.entries.insert(open.entries.end(), open.file->entries.begin(),
                            open.file->entries.end());
        open.file->listed = true;
        tree_.charge(kEntryCost * (open.entries.size() + descriptors_.size()));
        u64 held = 0;
        for (const auto& each : descriptors_) {
            held += each ? each->entries.size() : 0;
        }
        if (held > kMaxListed) {
            throw Failure("was listing more than " + std::to_string(kMaxListed) + " names at once");
        }
    }
    return std::span(open.entries).subspan(std::min<u64>(open.position, open.entries.size()));
}

} // namespace pkbench::os
