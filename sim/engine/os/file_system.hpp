// The guest's files: one folder, held in memory. Nothing here ever names a file of the host's.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "os/launch.hpp"
#include "os/surroundings.hpp"

namespace pkbench::os {

// Linux's flags for open().
constexpr u32 kWriteOnly = 01;
constexpr u32 kReadAndWrite = 02;
constexpr u32 kCreate = 0100;
constexpr u32 kExclusive = 0200;
constexpr u32 kTruncate = 01000;
constexpr u32 kAppend = 02000;

constexpr u32 kMaxPathBytes = 4096;

// A negative result is an error for the guest. Passing the output limit throws Failure.
class FileSystem {
public:
    static constexpr u32 kMaxOpen = 1024;
    static constexpr u32 kMaxFiles = 10'000;

    enum class Type : u8 { Regular, Pipe, Null, Zeros, Random };
    enum class From : u8 { Start, Here, End };
    struct Status {
        Type type;
        u32 number;
        u64 size;
    };

    // `launch` and `entropy` must outlive it.
    FileSystem(const Launch& launch, Entropy& entropy);

    i32 open(std::string_view path, u32 flags);
    // A file that is in no folder, to be read.
    i32 open_constant(std::string_view content);
    i32 close(u32 descriptor);
    // To the lowest free descriptor from `lowest` up.
    i32 duplicate(u32 descriptor, u32 lowest);
    [[nodiscard]] i32 flags(u32 descriptor) const;

    // How many of `wanted` bytes the next read would give.
    [[nodiscard]] i32 readable(u32 descriptor, u32 wanted) const;
    // `into` is no longer than readable() allows.
    void read(u32 descriptor, std::span<u8> into);
    i32 write(u32 descriptor, std::string_view bytes);
    i64 seek(u32 descriptor, i64 distance, From from);
    i32 resize(u32 descriptor, u64 size);

    [[nodiscard]] std::optional<Status> status(u32 descriptor) const;
    [[nodiscard]] std::optional<Status> status(std::string_view path) const;
    i32 remove(std::string_view path);
    i32 rename(std::string_view from, std::string_view to);

    // All but the exit status.
    Output take_output();

private:
    // An input is copied only when it is changed.
    struct File {
        Type type;
        u32 number;
        std::string_view original;
        std::optional<std::string> changed;

        [[nodiscard]] std::string_view content() const { return changed ? *changed : original; }
        [[nodiscard]] Status status() const { return {type, number, content().size()}; }
        std::string& edit() { return changed ? *changed : changed.emplace(original); }
    };
    struct OpenFile {
        std::shared_ptr<File> file;
        u32 flags;
        u64 position = 0;
    };

    std::shared_ptr<File> make(Type type, std::string_view content = {});
    [[nodiscard]] std::shared_ptr<File> find(std::string_view path) const;
    [[nodiscard]] OpenFile* opened(u32 descriptor) const;
    i32 install(std::shared_ptr<OpenFile> file, u32 lowest);
    void count_output(u64 bytes);

    const Launch& launch_;
    Entropy& entropy_;
    u32 files_made_ = 0;
    std::map<std::string, std::shared_ptr<File>, std::less<>> folder_;
    std::map<std::string, std::shared_ptr<File>, std::less<>> devices_;
    std::vector<std::shared_ptr<OpenFile>> descriptors_;
    u64 output_bytes_ = 0;
};

} // namespace pkbench::os
