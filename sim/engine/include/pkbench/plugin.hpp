// pkbench's plug-in interface, version 1: a replacement policy, a prefetcher, an index function or
// a branch predictor in one C++ file. The built-in policies and prefetchers are written against it
// too. docs/plugins.md is the guide.
#pragma once

#include <cstdint>
#include <type_traits>

#define PKBENCH_PLUGIN_VERSION 1

namespace pkbench {

using Address = std::uint32_t;

// The access that a cache is serving.
struct Cause {
    Address address; // for a fetch, and in an L2, that of the line
    Address pc;      // of the load or store; for a fetch, the same as `address`
    bool is_write;
    bool is_prefetch;
};

// The engine's side of the interface. A plug-in needs nothing from this namespace.
namespace host {

class Cache {
public:
    virtual ~Cache() = default;
    [[nodiscard]] virtual Cause cause() const = 0;
    virtual void prefetch(Address address) = 0;
};

class Setup {
public:
    virtual ~Setup() = default;
    virtual unsigned parameter(const char* name, unsigned usual, unsigned low, unsigned high) = 0;
    virtual std::uint64_t& counter(const char* name) = 0;

    unsigned sets = 1;
    unsigned ways = 1;
    unsigned line_bytes = 32;
    unsigned degree = 1;
    unsigned seed = 0;
    Cache* cache = nullptr;
};

inline thread_local Setup* current = nullptr;

} // namespace host

// Each cache or core that uses a plug-in has an object of its own.
class Part {
public:
    virtual ~Part() = default;

    // The engine does not call what a part leaves out, which is faster.
    bool sees_hits = true;

protected:
    const unsigned sets = host::current->sets;
    const unsigned ways = host::current->ways;
    const unsigned line_bytes = host::current->line_bytes;
    const unsigned seed = host::current->seed; // l1.random_seed

    // These two are for initialising members. A parameter is the machine key PLUGIN.NAME, and a
    // counter is stored with each result.
    unsigned parameter(const char* name, unsigned usual, unsigned low, unsigned high) {
        return setup_->parameter(name, usual, low, high);
    }
    std::uint64_t& counter(const char* name) { return setup_->counter(name); }

    [[nodiscard]] Cause cause() const { return setup_->cache->cause(); }

private:
    friend class Prefetcher;
    host::Setup* setup_ = host::current;
};

// Empty ways fill first, in order, so `victim` is asked only of a full set.
class Replacement : public Part {
public:
    virtual unsigned victim(unsigned set) = 0;
    virtual void on_fill(unsigned /*set*/, unsigned /*way*/) {}
    virtual void on_hit(unsigned /*set*/, unsigned /*way*/) {}
};

// Each demand access makes one of the first three calls, once the cache has served it.
class Prefetcher : public Part {
public:
    virtual void on_miss(Address /*address*/) {}
    virtual void on_first_use(Address /*address*/) {} // of a line that was prefetched
    virtual void on_hit(Address /*address*/) {}
    virtual void on_call(Address /*target*/, Address /*return_address*/) {}
    virtual void on_return(Address /*target*/) {}

protected:
    const unsigned degree = host::current->degree; // the cache's prefetch_degree

    // Asks for the line that holds `address`. Nothing happens if the cache has it.
    void prefetch(Address address) { setup_->cache->prefetch(address); }
};

// Chooses the set in which a cache keeps a line.
class IndexFunction : public Part {
public:
    // `address` is the line's first. The result must be less than `sets`.
    [[nodiscard]] virtual unsigned set_of(Address address) const = 0;
};

// Predicts which way a conditional branch goes. Its target still comes from the core's BTB.
class BranchPredictor : public Part {
public:
    // This may be asked any number of times, also of a branch on a wrong path.
    [[nodiscard]] virtual bool predict(Address pc) const = 0;
    virtual void update(Address pc, bool taken) = 0;

protected:
    const unsigned counters = sets; // predictor.counters
};

namespace host {

struct Maker {
    const char* kind;
    Part* (*make)(Setup& setup);
};

template <class T>
Part* make(Setup& setup) {
    using Base = std::conditional_t<std::is_base_of_v<Prefetcher, T>, Prefetcher, Replacement>;
    current = &setup;
    Part* part = new T;
    if constexpr (std::is_base_of_v<Base, T>) {
        part->sees_hits = !std::is_same_v<decltype(&T::on_hit), decltype(&Base::on_hit)>;
    }
    return part;
}

template <class T>
constexpr Maker maker_of() noexcept {
    if constexpr (std::is_base_of_v<Prefetcher, T>) {
        return {"prefetch", make<T>};
    } else if constexpr (std::is_base_of_v<IndexFunction, T>) {
        return {"index", make<T>};
    } else if constexpr (std::is_base_of_v<BranchPredictor, T>) {
        return {"predictor", make<T>};
    } else {
        static_assert(std::is_base_of_v<Replacement, T>,
                      "a plug-in is a Replacement, Prefetcher, IndexFunction or BranchPredictor");
        return {"replacement", make<T>};
    }
}

} // namespace host
} // namespace pkbench

// Ends a plug-in's file. Its name is the file's.
#define PKBENCH_PLUGIN(Type)                                                                       \
    extern "C" [[gnu::visibility("default")]] const pkbench::host::Maker pkbench_plugin_1 =        \
        pkbench::host::maker_of<Type>()
