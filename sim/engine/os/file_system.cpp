#include "os/file_system.hpp"

#include <limits>

#include "os/failure.hpp"

namespace pkbench::os {
namespace {

constexpr u32 kAccessMode = kWriteOnly | kReadAndWrite;
constexpr u32 kMaxNameBytes = 255;
constexpr i64 kMaxPosition = i64{1} << 40;

std::string_view without_dots(std::string_view path) {
    while (path.starts_with("./")) {
        path.remove_prefix(std::min(path.find_first_not_of('/', 1), path.size()));
    }
    return path;
}

// The error for making a file of this name, or 0.
i32 check_new_name(std::string_view name) {
    if (name.starts_with('/') || name.starts_with("../") || name == "." || name == "..") {
        return kDenied;
    }
    if (name.empty() || name.find_first_of(std::string_view("/\0", 2)) != std::string_view::npos) {
        return kNoSuchFile;
    }
    return name.size() > kMaxNameBytes ? kNameTooLong : 0;
}

} // namespace

FileSystem::FileSystem(const Launch& launch, Entropy& entropy)
    : launch_(launch), entropy_(entropy),
      devices_{{"/dev/stdin", make(Type::Regular, launch.standard_input)},
               {"/dev/stdout", make(Type::Pipe)},
               {"/dev/stderr", make(Type::Pipe)},
               {"/dev/null", make(Type::Null)},
               {"/dev/zero", make(Type::Zeros)},
               {"/dev/random", make(Type::Random)},
               {"/dev/urandom", make(Type::Random)}} {
    for (const auto& [name, content] : launch.files) {
        folder_[name] = make(Type::Regular, content);
    }
    open("/dev/stdin", 0);
    open("/dev/stdout", kWriteOnly);
    open("/dev/stderr", kWriteOnly);
}

std::shared_ptr<FileSystem::File> FileSystem::make(Type type, std::string_view content) {
    return std::make_shared<File>(File{type, ++files_made_, content, std::nullopt});
}

std::shared_ptr<FileSystem::File> FileSystem::find(std::string_view path) const {
    if (path == "." || (!path.empty() && without_dots(path).empty())) {
        throw Failure("looked at its folder, which is unsupported; open files by name");
    }
    const auto& files = path.starts_with('/') ? devices_ : folder_;
    const auto found = files.find(without_dots(path));
    return found == files.end() ? nullptr : found->second;
}

FileSystem::OpenFile* FileSystem::opened(u32 descriptor) const {
    return descriptor < descriptors_.size() ? descriptors_[descriptor].get() : nullptr;
}

i32 FileSystem::install(std::shared_ptr<OpenFile> file, u32 lowest) {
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

i32 FileSystem::open(std::string_view path, u32 flags) {
    std::shared_ptr<File> file = find(path);
    if (file && (flags & kCreate) != 0 && (flags & kExclusive) != 0) {
        return kExists;
    }
    if (!file) {
        const i32 error = (flags & kCreate) == 0 ? kNoSuchFile : check_new_name(without_dots(path));
        if (error != 0) {
            return error;
        }
        if (folder_.size() >= launch_.files.size() + kMaxFiles) {
            throw Failure("created more than " + std::to_string(kMaxFiles) + " files");
        }
        file = folder_[std::string(without_dots(path))] = make(Type::Regular);
    }
    if ((flags & kTruncate) != 0 && file->type == Type::Regular) {
        file->changed.emplace();
    }
    return install(std::make_shared<OpenFile>(OpenFile{file, flags & (kAccessMode | kAppend)}), 0);
}

i32 FileSystem::open_constant(std::string_view content) {
    return install(std::make_shared<OpenFile>(OpenFile{make(Type::Regular, content), 0}), 0);
}

i32 FileSystem::close(u32 descriptor) {
    if (opened(descriptor) == nullptr) {
        return kBadDescriptor;
    }
    descriptors_[descriptor].reset();
    return 0;
}

i32 FileSystem::duplicate(u32 descriptor, u32 lowest) {
    if (opened(descriptor) == nullptr || lowest >= kMaxOpen) {
        return kBadDescriptor;
    }
    return install(descriptors_[descriptor], lowest);
}

i32 FileSystem::flags(u32 descriptor) const {
    const OpenFile* open = opened(descriptor);
    return open == nullptr ? kBadDescriptor : static_cast<i32>(open->flags);
}

i32 FileSystem::readable(u32 descriptor, u32 wanted) const {
    const OpenFile* open = opened(descriptor);
    if (open == nullptr || (open->flags & kWriteOnly) != 0 || open->file->type == Type::Pipe) {
        return kBadDescriptor;
    }
    u64 count = std::min<u64>(wanted, std::numeric_limits<i32>::max());
    if (open->file->type != Type::Zeros && open->file->type != Type::Random) {
        const u64 size = open->file->content().size();
        count = std::min(count, size - std::min(open->position, size));
    }
    return static_cast<i32>(count);
}

void FileSystem::read(u32 descriptor, std::span<u8> into) {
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
void FileSystem::count_output(u64 bytes) {
    if (bytes > launch_.max_output_bytes - output_bytes_) {
        throw Failure("wrote more than the limit of " + size_text(launch_.max_output_bytes) +
                      " of output (--max-output raises it)");
    }
    output_bytes_ += bytes;
}

i32 FileSystem::write(u32 descriptor, std::string_view bytes) {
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

i64 FileSystem::seek(u32 descriptor, i64 distance, From from) {
    OpenFile* open = opened(descriptor);
    if (open == nullptr) {
        return kBadDescriptor;
    }
    if (open->file->type != Type::Regular) {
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

i32 FileSystem::resize(u32 descriptor, u64 size) {
    const OpenFile* open = opened(descriptor);
    if (open == nullptr) {
        return kBadDescriptor;
    }
    if (open->file->type != Type::Regular || (open->flags & kAccessMode) == 0) {
        return kInvalid;
    }
    count_output(size - std::min<u64>(size, open->file->content().size()));
    open->file->edit().resize(size);
    return 0;
}

std::optional<FileSystem::Status> FileSystem::status(u32 descriptor) const {
    const OpenFile* open = opened(descriptor);
    return open == nullptr ? std::nullopt : std::optional(open->file->status());
}

std::optional<FileSystem::Status> FileSystem::status(std::string_view path) const {
    const std::shared_ptr<File> file = find(path);
    return file ? std::optional(file->status()) : std::nullopt;
}

i32 FileSystem::remove(std::string_view path) {
    return folder_.erase(std::string(without_dots(path))) == 0 ? kNoSuchFile : 0;
}

i32 FileSystem::rename(std::string_view from, std::string_view to) {
    if (const i32 error = check_new_name(without_dots(to)); error != 0) {
        return error;
    }
    auto entry = folder_.extract(std::string(without_dots(from)));
    if (entry.empty()) {
        return kNoSuchFile;
    }
    folder_[std::string(without_dots(to))] = std::move(entry.mapped());
    return 0;
}

Output FileSystem::take_output() {
    Output output;
    output.standard_output = std::move(devices_["/dev/stdout"]->edit());
    output.standard_error = std::move(devices_["/dev/stderr"]->edit());
    for (const auto& [name, file] : folder_) {
        const auto input = launch_.files.find(name);
        if (input == launch_.files.end() || input->second != file->content()) {
            output.files[name] = std::move(file->edit());
        }
    }
    return output;
}

} // namespace pkbench::os
