// Stages of one kind, each made once for a key, however many machines ask for it.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace pkbench {

template <class Key, class Stage>
class Shared {
public:
    // The arguments are used only if the stage is new.
    template <class... Arguments>
    Stage& get(const Key& key, Arguments&&... arguments) {
        Stage*& stage = by_key_[key];
        if (stage == nullptr) {
            stages_.push_back(std::make_unique<Stage>(std::forward<Arguments>(arguments)...));
            stage = stages_.back().get();
        }
        return *stage;
    }

    [[nodiscard]] std::size_t size() const { return stages_.size(); }
    // In the order in which they were made.
    [[nodiscard]] auto begin() const { return stages_.begin(); }
    [[nodiscard]] auto end() const { return stages_.end(); }

private:
    std::map<Key, Stage*> by_key_;
    std::vector<std::unique_ptr<Stage>> stages_;
};

} // namespace pkbench
