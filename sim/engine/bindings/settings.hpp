// A machine's settings, read from a Python dict. The interpreter's lock must be held.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>

#include "base/settings.hpp"

namespace pkbench::bindings {

class DictSettings final : public Settings {
public:
    explicit DictSettings(nanobind::handle values)
        : values_(nanobind::cast<nanobind::dict>(values)) {}

    [[nodiscard]] bool has(const std::string& key) const override {
        return values_.contains(key.c_str());
    }
    [[nodiscard]] u32 number(const std::string& key) const override { return get<u32>(key); }
    [[nodiscard]] std::vector<u32> numbers(const std::string& key) const override {
        return get<std::vector<u32>>(key);
    }
    [[nodiscard]] std::string word(const std::string& key) const override {
        return get<std::string>(key);
    }

private:
    template <class T>
    [[nodiscard]] T get(const std::string& key) const {
        return nanobind::cast<T>(values_[key.c_str()]);
    }

    nanobind::dict values_;
};

class Machines {
public:
    explicit Machines(nanobind::handle dicts) {
        for (const nanobind::handle values : dicts) {
            all_.push_back(&settings_.emplace_back(values));
        }
        if (all_.empty()) {
            throw nanobind::value_error("a job needs a machine");
        }
    }

    [[nodiscard]] const std::vector<const Settings*>& all() const { return all_; }

private:
    std::deque<DictSettings> settings_;
    std::vector<const Settings*> all_;
};

} // namespace pkbench::bindings
