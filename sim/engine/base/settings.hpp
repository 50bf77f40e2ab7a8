// One machine, by dotted key. pkbench.machine declares the keys and has checked their values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/integers.hpp"

namespace pkbench {

// A part reads what it needs while it is being built, and keeps no reference to this.
class Settings {
public:
    virtual ~Settings() = default;
    [[nodiscard]] virtual bool has(const std::string& key) const = 0;
    [[nodiscard]] virtual u32 number(const std::string& key) const = 0;
    [[nodiscard]] virtual std::vector<u32> numbers(const std::string& key) const = 0;
    [[nodiscard]] virtual std::string word(const std::string& key) const = 0;

    [[nodiscard]] u32 number_or(const std::string& key, u32 absent) const {
        return has(key) ? number(key) : absent;
    }
};

// Notes all that is read through it. Two parts of one kind that read the same are the same.
class NotedSettings final : public Settings {
public:
    explicit NotedSettings(const Settings& machine) : machine_(machine) {}

    [[nodiscard]] const std::string& key() const { return key_; }

    [[nodiscard]] bool has(const std::string& key) const override {
        return noted(machine_.has(key));
    }
    [[nodiscard]] u32 number(const std::string& key) const override {
        return noted(machine_.number(key));
    }
    [[nodiscard]] std::vector<u32> numbers(const std::string& key) const override {
        std::vector<u32> values = machine_.numbers(key);
        for (const u32 value : values) {
            key_ += ',' + std::to_string(value);
        }
        return values;
    }
    [[nodiscard]] std::string word(const std::string& key) const override {
        std::string value = machine_.word(key);
        key_ += '/' + value;
        return value;
    }

private:
    template <class T>
    T noted(T value) const {
        key_ += '/' + std::to_string(value);
        return value;
    }

    const Settings& machine_;
    mutable std::string key_;
};

// Whether the fast paths are turned off, as they are to test that they change no count.
inline bool wants_plain(const Settings& machine) { return machine.has("engine.plain"); }

// About how many bytes of the host's memory each stage needs, by a name that equal stages share.
using HostMemory = std::map<std::string, u64>;

} // namespace pkbench
