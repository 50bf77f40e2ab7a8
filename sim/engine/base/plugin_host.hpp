// Makes a part of the plug-in interface by name, whether it is built in or a user's.
#pragma once

#include <compare>
#include <deque>
#include <memory>

#include "base/settings.hpp"
#include "include/pkbench/plugin.hpp"

namespace pkbench::timing {

// A static one of these, in the part's own file, makes it a value of its key.
struct BuiltIn {
    BuiltIn(const char* name, host::Maker maker) noexcept;
};

struct PartConfig {
    std::string name;
    std::string library;         // empty for a built-in part
    std::vector<u32> parameters; // in the order in which it asks for them

    PartConfig() = default;
    // The name is empty if the machine lacks the key.
    PartConfig(const Settings& machine, const std::string& key);

    auto operator<=>(const PartConfig&) const = default;
};

// One object of a part, and what the engine keeps for it.
class HostedPart : public host::Setup {
public:
    struct Parameter {
        std::string name;
        u32 usual;
        u32 low;
        u32 high;
    };

    // The fields of Setup must be filled in first. Throws std::runtime_error.
    Part& load(const PartConfig& config);

    [[nodiscard]] const std::string& kind() const { return kind_; }
    [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

    // Of an accelerator.
    [[nodiscard]] const std::vector<std::string>& functions() const { return functions_; }
    [[nodiscard]] const std::vector<std::string>& ignored() const { return ignored_; }
    // Whether an instruction or an accelerator has members that could carry a value from one use to
    // the next. It errs towards yes.
    [[nodiscard]] bool may_have_state() const;

    u64& counter(const char* name) override;
    // Must follow each batch, so that counters leave out what was not measured.
    void end_batch(bool measured);
    void report(std::map<std::string, u64>& counts, const std::string& owner) const;

private:
    struct Counter {
        std::string name;
        u64 value = 0;
        u64 before_batch = 0;
        u64 measured = 0;
    };
    struct Unload {
        void operator()(void* library) const;
    };

    unsigned parameter(const char* name, unsigned usual, unsigned low, unsigned high) override;
    void replaces(const char* function) override { functions_.emplace_back(function); }
    void ignores(const char* variable) override { ignored_.emplace_back(variable); }
    const host::Maker& open_private_copy(const std::string& path);

    PartConfig config_;
    std::string kind_;
    std::vector<Parameter> parameters_;
    std::vector<std::string> functions_;
    std::vector<std::string> ignored_;
    std::deque<Counter> counters_;
    std::unique_ptr<void, Unload> library_;
    std::unique_ptr<Part> part_; // destroyed before its library
};

} // namespace pkbench::timing
