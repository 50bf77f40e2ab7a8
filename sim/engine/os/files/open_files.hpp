// The guest's file descriptors, and reading and writing through them.
#pragma once

#include "os/files/file_tree.hpp"
#include "os/surroundings.hpp"

namespace pkbench::os {

// Linux's flags for open().
constexpr u32 kWriteOnly = 01;
constexpr u32 kReadAndWrite = 02;
constexpr u32 kCreate = 0100;
constexpr u32 kExclusive = 0200;
constexpr u32 kTruncate = 01000;
constexpr u32 kAppend = 02000;
constexpr u32 kUnnamed = 020000000;

// A negative result is an error for the guest. Passing the output limit throws Failure.
class OpenFiles {
public:
    static constexpr u32 kMaxOpen = 1024;

    enum class From : u8 { Start, Here, End };
    using Entry = std::pair<std::string, FilePointer>;

    // The arguments must outlive it.
    OpenFiles(const Launch& launch, FileTree& tree, Entropy& entropy);

    u32 folder_only_flag = 0200000; // O_DIRECTORY, which some instruction sets number otherwise

    i32 open(const Place& place, u32 flags, u32 permissions = 0644);
    // A file that is in no folder, to be read.
    i32 open_constant(std::string_view content);
    i32 close(u32 descriptor);
    // To the lowest free descriptor from `lowest` up.
    i32 duplicate(u32 descriptor, u32 lowest);
    i32 duplicate_onto(u32 descriptor, u32 target);
    [[nodiscard]] i32 flags(u32 descriptor) const;
    i32 set_flags(u32 descriptor, u32 flags);
    // Null if the descriptor is not open.
    [[nodiscard]] FilePointer file(u32 descriptor) const;

    // How many of `wanted` bytes the next read would give.
    i32 readable(u32 descriptor, u32 wanted);
    // `into` is no longer than readable() allows.
    void read(u32 descriptor, std::span<u8> into);
    i32 write(u32 descriptor, std::string_view bytes);
    i64 seek(u32 descriptor, i64 distance, From from);
    i32 resize(u32 descriptor, u64 size);
    i32 resize(File& file, u64 size);
    // An open folder's entries from its position on, by name, as they were when it was at its
    // start.
    std::span<const Entry> entries(u32 descriptor);

private:
    struct OpenFile {
        FilePointer file;
        u32 flags = 0;
        u64 position = 0;
        std::vector<Entry> entries;
    };

    [[nodiscard]] OpenFile* opened(u32 descriptor) const;
    i32 install(const FilePointer& file, u32 flags);
    i32 install(std::shared_ptr<OpenFile> file, u32 lowest);
    void redirect(const Redirect& redirect);
    void count_output(u64 bytes);

    const Launch& launch_;
    FileTree& tree_;
    Entropy& entropy_;
    FilePointer standard_input_;
    std::vector<std::shared_ptr<OpenFile>> descriptors_;
    u64 output_bytes_ = 0;
};

} // namespace pkbench::os
