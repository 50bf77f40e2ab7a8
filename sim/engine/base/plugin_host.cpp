#include "base/plugin_host.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace pkbench::timing {
namespace {

std::map<std::string, host::Maker>& built_in() {
    static std::map<std::string, host::Maker> makers;
    return makers;
}

} // namespace

BuiltIn::BuiltIn(const char* name, host::Maker maker) noexcept { built_in()[name] = maker; }

PartConfig::PartConfig(const Settings& machine, const std::string& key)
    : name(machine.has(key) ? machine.word(key) : "") {
    if (const std::string plugin = "plugin." + name; machine.has(plugin + ".library")) {
        library = machine.word(plugin + ".library");
        parameters = machine.numbers(plugin + ".parameters");
    }
}

Part& HostedPart::load(const PartConfig& config) {
    config_ = config;
    const host::Maker& maker =
        config.library.empty() ? built_in().at(config.name) : open_private_copy(config.library);
    kind_ = maker.kind;
    part_.reset(maker.make(*this));
    return *part_;
}

// With a copy each, two caches do not share a plug-in's global variables.
const host::Maker& HostedPart::open_private_copy(const std::string& path) {
    static u64 copies = 0;
    const std::string copy = path + "." + std::to_string(getpid()) + "." + std::to_string(++copies);
    std::filesystem::copy_file(path, copy, std::filesystem::copy_options::overwrite_existing);
    library_.reset(dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL));
    std::filesystem::remove(copy);
    if (!library_) {
        throw std::runtime_error(dlerror());
    }
    const void* maker = dlsym(library_.get(), "pkbench_plugin_1");
    if (maker == nullptr) {
        throw std::runtime_error("it has no PKBENCH_PLUGIN(Type); line");
    }
    std::srand(seed); // so that a plug-in which calls rand() repeats itself
    return *static_cast<const host::Maker*>(maker);
}

void HostedPart::Unload::operator()(void* library) const { dlclose(library); }

unsigned HostedPart::parameter(const char* name, unsigned usual, unsigned low, unsigned high) {
    if (part_) {
        throw std::runtime_error("parameter() is only for initialising members");
    }
    const std::size_t index = parameters_.size();
    parameters_.push_back({name, usual, low, high});
    return index < config_.parameters.size() ? config_.parameters[index] : usual;
}

u64& HostedPart::counter(const char* name) {
    const auto found = std::ranges::find(counters_, name, &Counter::name);
    return (found != counters_.end() ? *found : counters_.emplace_back(Counter{name})).value;
}

bool HostedPart::may_have_state() const {
    // The base classes ask for these, and keep none.
    const std::size_t own_parameters = parameters_.size() - (functions_.empty() ? 2 : 3);
    const std::size_t own_counters =
        std::ranges::count_if(counters_, [](const Counter& each) { return each.name != "uses"; });
    return member_bytes > (own_parameters * sizeof(unsigned)) + (own_counters * sizeof(u64*));
}

void HostedPart::end_batch(bool measured) {
    for (Counter& each : counters_) {
        each.measured += measured ? each.value - each.before_batch : 0;
        each.before_batch = each.value;
    }
}

void HostedPart::report(std::map<std::string, u64>& counts, const std::string& owner) const {
    for (const Counter& each : counters_) {
        counts[owner + "." + config_.name + "." + each.name] = each.measured;
    }
}

} // namespace pkbench::timing
