// One file, folder or device of the guest's. It lives in memory, and is never one of the host's.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.hpp"

namespace pkbench::os {

struct File {
    enum class Type : u8 { Regular, Folder, Pipe, Null, Zeros, Random };

    Type type = Type::Regular;
    u32 number = 0;
    u32 permissions = 0; // kept for stat, and never enforced
    u32 modified_seconds = 0;

    // An input is copied only when it is changed.
    std::string_view original;
    std::optional<std::string> changed;

    // These are a folder's. Its absolute path ends in a slash, and is empty once it is removed.
    std::string path;
    std::weak_ptr<File> parent;
    std::map<std::string, std::shared_ptr<File>, std::less<>> entries;
    bool fixed = false; // its entries cannot change

    bool consulted = false; // the guest did something that depends on its being there
    bool listed = false;

    [[nodiscard]] bool is_folder() const { return type == Type::Folder; }
    [[nodiscard]] std::string_view content() const { return changed ? *changed : original; }
    [[nodiscard]] u64 size() const { return type == Type::Regular ? content().size() : 0; }
    std::string& edit() { return changed ? *changed : changed.emplace(original); }

    // As st_mode has it.
    [[nodiscard]] u32 mode() const {
        switch (type) {
        case Type::Regular: return 0100000 | permissions;
        case Type::Folder: return 0040000 | permissions;
        case Type::Pipe: return 0010000 | permissions;
        default: return 0020000 | permissions;
        }
    }
};

using FilePointer = std::shared_ptr<File>;

} // namespace pkbench::os
