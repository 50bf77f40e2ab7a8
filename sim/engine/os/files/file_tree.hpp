// The guest's folders: /guest with its inputs, an empty /tmp, and /dev.
#pragma once

#include "os/files/file.hpp"
#include "os/launch.hpp"

namespace pkbench::os {

constexpr u32 kMaxPathBytes = 4096;

// Where a path leads.
struct Place {
    std::string path;   // absolute, with its dots left in
    FilePointer folder; // null if the way is barred
    std::string name;   // empty if the path ends in a dot or two, or is the root
    FilePointer file;   // null if there is none
    i32 error = 0;      // why there is none
    bool must_be_folder = false;
};

// A negative result is an error for the guest.
class FileTree {
public:
    static constexpr u32 kMaxFiles = 10'000;

    // `launch` must outlive it.
    explicit FileTree(const Launch& launch);

    // A relative path starts at `from`, or else at the working folder.
    [[nodiscard]] Place locate(std::string_view path, const FilePointer& from = nullptr) const;
    // The file at a place, if there is one. Either way, the guest's wish is recorded.
    FilePointer consult(const Place& place, Wish wish = Wish::Look);
    void note_missed(const std::string& path, Wish wish);
    void set_instructions(u64 instructions) { use_.instructions = instructions; }

    // A file that is in no folder.
    FilePointer make(File::Type type, std::string_view content = {});
    i32 add(const Place& place, const FilePointer& file);
    i32 remove(const Place& place, bool folder);
    i32 rename(const Place& from, const Place& to);

    [[nodiscard]] const FilePointer& working_folder() const { return working_; }
    i32 enter(const FilePointer& folder);

    // The work of listing and moving folders, as a number of bytes copied.
    void charge(u64 bytes) { bytes_handled_ += bytes; }
    [[nodiscard]] u64 bytes_handled() const { return bytes_handled_; }

    // All but the exit status. It leaves the files empty.
    Output take_output();

private:
    FilePointer make_folders(FilePointer folder, std::string_view path);
    void attach(const FilePointer& folder, const std::string& name, const FilePointer& file);
    void collect(const File& folder, Files& changed);

    const Launch& launch_;
    u32 files_made_ = 0;
    u32 files_added_ = 0;
    FilePointer root_;
    FilePointer home_;
    FilePointer working_;
    std::map<std::string, FilePointer> given_;
    FileUse use_;
    u64 bytes_handled_ = 0;
};

} // namespace pkbench::os
