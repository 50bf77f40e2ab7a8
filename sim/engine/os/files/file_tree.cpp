#include "os/files/file_tree.hpp"

#include <algorithm>

#include "os/failure.hpp"

namespace pkbench::os {
namespace {

using Type = File::Type;

constexpr u32 kMaxNameBytes = 255;
constexpr u32 kMaxMissed = 1000;

// Takes the first name off a path.
std::string_view next_name(std::string_view& path) {
    path.remove_prefix(std::min(path.find_first_not_of('/'), path.size()));
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(path.find_first_not_of('/', name.size()), path.size()));
    return name;
}

FilePointer entry_of(const FilePointer& folder, std::string_view name) {
    if (name.empty() || name == ".") {
        return folder;
    }
    if (name == "..") {
        return folder->path == "/" ? folder : folder->parent.lock();
    }
    const auto found = folder->entries.find(name);
    return found == folder->entries.end() ? nullptr : found->second;
}

// The error for changing the entry at a place, or 0.
i32 check_change(const Place& place) {
    if (!place.folder) {
        return place.error;
    }
    if (place.name.empty()) {
        return kInvalid;
    }
    if (place.folder->path.empty()) {
        return kNoSuchFile;
    }
    return place.folder->fixed ? kDenied : place.name.size() > kMaxNameBytes ? kNameTooLong : 0;
}

} // namespace

FileTree::FileTree(const Launch& launch) : launch_(launch), root_(make(Type::Folder)) {
    root_->path = "/";
    const FilePointer devices = make_folders(root_, "dev");
    attach(devices, "stdin", make(Type::Regular, launch.standard_input));
    for (const auto& [name, type] : {std::pair{"stdout", Type::Pipe},
                                     {"stderr", Type::Pipe},
                                     {"null", Type::Null},
                                     {"zero", Type::Zeros},
                                     {"random", Type::Random},
                                     {"urandom", Type::Random}}) {
        attach(devices, name, make(type));
    }
    make_folders(root_, "tmp");
    home_ = make_folders(root_, "guest");
    given_[""] = home_;
    root_->fixed = devices->fixed = true;

    for (const auto& [path, content] : launch.files) {
        const std::size_t name_at = path.rfind('/') + 1;
        const FilePointer folder = make_folders(home_, std::string_view(path).substr(0, name_at));
        if (name_at < path.size()) {
            const FilePointer file = make(Type::Regular, content);
            attach(folder, path.substr(name_at), file);
            given_[path] = file;
        }
    }
    working_ = make_folders(home_, launch.working_folder);
}

FilePointer FileTree::make(Type type, std::string_view content) {
    auto file = std::make_shared<File>();
    file->type = type;
    file->number = ++files_made_;
    file->permissions = type == Type::Folder ? 0755 : 0644;
    file->original = content;
    return file;
}

FilePointer FileTree::make_folders(FilePointer folder, std::string_view path) {
    for (std::string name; !(name = next_name(path)).empty();) {
        FilePointer next = entry_of(folder, name);
        if (!next) {
            attach(folder, name, next = make(Type::Folder));
            if (home_) {
                given_[next->path.substr(home_->path.size())] = next;
            }
        }
        if (!next->is_folder() || name == "..") {
            throw Failure("cannot be given a folder " + folder->path + name);
        }
        folder = next;
    }
    return folder;
}

// A folder that moves takes all below it along.
void FileTree::attach(const FilePointer& folder, const std::string& name, const FilePointer& file) {
    folder->entries[name] = file;
    charge(kMaxNameBytes + folder->path.size());
    if (file->is_folder()) {
        file->parent = folder;
        file->path = folder->path + name + '/';
        if (file->path.size() > kMaxPathBytes) {
            throw Failure("made a path of more than " + std::to_string(kMaxPathBytes) + " bytes");
        }
        for (const auto& [inner_name, inner] : file->entries) {
            attach(file, inner_name, inner);
        }
    }
}

Place FileTree::locate(std::string_view path, const FilePointer& from) const {
    const bool absolute = path.starts_with('/');
    Place place;
    place.folder = absolute ? root_ : from ? from : working_;
    place.path = (absolute ? "" : place.folder->path) + std::string(path);
    place.must_be_folder = path.ends_with('/');
    place.file = path.empty() ? nullptr : place.folder;
    while (!path.empty() && place.file && place.file->is_folder()) {
        const std::string_view name = next_name(path);
        place.folder = place.file;
        place.file = entry_of(place.folder, name);
        place.name = name == "." || name == ".." ? "" : name;
    }
    const bool not_a_folder =
        place.file && !place.file->is_folder() && (!path.empty() || place.must_be_folder);
    if (not_a_folder || !path.empty() || (!place.file && place.name.empty())) {
        place.folder = place.file = nullptr;
    }
    place.error = place.file ? 0 : not_a_folder ? kNotAFolder : kNoSuchFile;
    return place;
}

FilePointer FileTree::consult(const Place& place, Wish wish) {
    if (place.folder) {
        place.folder->consulted = true;
    }
    if (!place.file) {
        note_missed(place.path, wish);
    } else if (!place.file->changed) {
        place.file->consulted = true;
    }
    return place.file;
}

// Mere looks leave half of the room for what was to be read or written.
void FileTree::note_missed(const std::string& path, Wish wish) {
    if (use_.missed.size() < (wish == Wish::Look ? kMaxMissed / 2 : kMaxMissed)) {
        Wish& known = use_.missed[path];
        known = std::max(known, wish);
        use_.missed_at[path] = use_.instructions;
    }
}

i32 FileTree::add(const Place& place, const FilePointer& file) {
    if (place.file) {
        consult(place);
        return kExists;
    }
    i32 error = check_change(place);
    if (error == 0 && place.must_be_folder && !file->is_folder()) {
        error = kIsAFolder;
    }
    if (error != 0) {
        note_missed(place.path, Wish::Write);
        return error;
    }
    if (++files_added_ > kMaxFiles) {
        throw Failure("created more than " + std::to_string(kMaxFiles) + " files");
    }
    if (use_.missed.contains(place.path)) {
        use_.claimed.insert(place.path);
    }
    place.folder->consulted = true;
    attach(place.folder, place.name, file);
    return 0;
}

i32 FileTree::remove(const Place& place, bool folder) {
    const FilePointer file = consult(place);
    if (const i32 error = file ? check_change(place) : place.error; error != 0) {
        return error;
    }
    if (file->is_folder() != folder) {
        return folder ? kNotAFolder : kIsAFolder;
    }
    if (!file->entries.empty()) {
        return kNotEmpty;
    }
    place.folder->entries.erase(place.name);
    file->path.clear();
    files_added_ -= std::min(files_added_, 1U);
    return 0;
}

i32 FileTree::rename(const Place& from, const Place& to) {
    const FilePointer file = consult(from);
    for (const i32 error : {from.error, check_change(from), check_change(to)}) {
        if (error != 0) {
            return error;
        }
    }
    if (file == to.file) {
        return 0;
    }
    if (file->is_folder() && to.folder->path.starts_with(file->path)) {
        return kInvalid;
    }
    if (const i32 error = to.file ? remove(to, file->is_folder()) : 0; error != 0) {
        return error;
    }
    from.folder->entries.erase(from.name);
    to.folder->consulted = true;
    attach(to.folder, to.name, file);
    return 0;
}

i32 FileTree::enter(const FilePointer& folder) {
    if (!folder->is_folder()) {
        return kNotAFolder;
    }
    working_ = folder;
    return 0;
}

void FileTree::collect(const File& folder, Files& changed) {
    const bool at_home = folder.path.starts_with(home_->path);
    const std::string prefix = folder.path.substr(at_home ? home_->path.size() : 0);
    if (folder.entries.empty() && folder.parent.lock() != root_ && !given_.contains(prefix)) {
        changed[prefix];
    }
    for (const auto& [name, file] : folder.entries) {
        const auto input = launch_.files.find(prefix + name);
        if (file->is_folder()) {
            collect(*file, changed);
        } else if (input == launch_.files.end() || input->second != file->content()) {
            changed[prefix + name] = std::move(file->edit());
        }
    }
}

Output FileTree::take_output() {
    Output output;
    output.standard_output = std::move(locate("/dev/stdout").file->edit());
    output.standard_error = std::move(locate("/dev/stderr").file->edit());
    collect(*home_, output.files);
    collect(*locate("/tmp").file, output.files);
    output.use = std::move(use_);
    for (const auto& [name, file] : given_) {
        if (file->consulted) {
            output.use.consulted.push_back(name);
        }
        if (file->listed) {
            output.use.listed.push_back(name);
        }
        if (!locate(home_->path + name).file) {
            output.use.removed.push_back(name);
        }
    }
    return output;
}

} // namespace pkbench::os
