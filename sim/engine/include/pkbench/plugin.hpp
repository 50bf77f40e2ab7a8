// pkbench's plug-in interface, version 1: a replacement policy, a prefetcher, an index function, a
// branch predictor, an instruction or an accelerator in one C++ file. The built-in policies and
// prefetchers are written against it too. docs/plugins.md is the guide.
#pragma once

#include <cstdint>
#include <initializer_list>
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

// One call of an accelerator. `bytes` is 1, 2 or 4.
class Call {
public:
    virtual ~Call() = default;
    virtual std::uint32_t argument(unsigned index) = 0;
    virtual std::uint32_t load(Address address, unsigned bytes) = 0;
    virtual void store(Address address, unsigned bytes, std::uint32_t value) = 0;
    virtual void result(std::uint64_t value, unsigned words) = 0;
    virtual void add_cycles(std::uint64_t cycles) = 0;
};

class Setup {
public:
    virtual ~Setup() = default;
    virtual unsigned parameter(const char* name, unsigned usual, unsigned low, unsigned high) = 0;
    virtual std::uint64_t& counter(const char* name) = 0;
    virtual void replaces(const char* function) = 0;
    virtual void ignores(const char* variable) = 0;

    unsigned sets = 1;
    unsigned ways = 1;
    unsigned line_bytes = 32;
    unsigned degree = 1;
    unsigned seed = 0;
    Cache* cache = nullptr;
    Call* call = nullptr;

    // What the part has said of itself. A cost that it has not declared is negative.
    double storage_bytes = -1;
    double area_mm2 = -1;
    double energy_pj = -1;
    unsigned number = 0; // of an instruction
    unsigned operands = 0;
    unsigned member_bytes = 0; // of an instruction or an accelerator, beyond those of its base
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

    // These three are for the constructor. They declare what the part costs: the memory that it
    // holds, the area of its logic, and the energy of each use.
    void storage(double bytes) { setup_->storage_bytes = bytes; }
    void area_mm2(double area) { setup_->area_mm2 = area; }
    void energy_pj(double energy) { setup_->energy_pj = energy; }

    [[nodiscard]] Cause cause() const { return setup_->cache->cause(); }

private:
    friend class Prefetcher;
    friend class Instruction;
    friend class Accelerator;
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

// The guest runs it as pkbench_instruction(number, a, b), where `number` is from 0 to 7. Override
// one form of `execute`. Its members are its state.
class Instruction : public Part {
public:
    virtual std::uint64_t execute(std::uint32_t /*a*/, std::uint32_t /*b*/) { return 0; }
    virtual std::uint64_t execute(std::uint32_t a, std::uint32_t b, std::uint32_t /*c*/) {
        return execute(a, b);
    }

protected:
    // `cycles` is the default of the key NAME.cycles.
    explicit Instruction(unsigned number, unsigned cycles = 1) {
        setup_->number = number;
        parameter("cycles", cycles, 1, 1000);
        parameter("interval", 0, 0, 1000);
    }
};

// It runs in place of a function of the guest. Its members are its state.
class Accelerator : public Part {
public:
    virtual void run() = 0;

protected:
    // `cycles` is the default of the key NAME.cycles.
    explicit Accelerator(const char* function, unsigned cycles = 1)
        : Accelerator(std::initializer_list<const char*>{function}, cycles) {}
    // For a function that libraries name differently. A program needs one of the names.
    explicit Accelerator(std::initializer_list<const char*> functions, unsigned cycles = 1) {
        for (const char* function : functions) {
            setup_->replaces(function);
        }
        parameter("cycles", cycles, 0, 1'000'000);
        parameter("bus", 0, 0, 1);
        parameter("check", 1, 0, 1);
    }

    // For the constructor. The function may change this variable, such as a count of its calls, and
    // the accelerator need not.
    void ignore(const char* variable) { setup_->ignores(variable); }

    // The words that the calling convention passes, in registers and then on the stack.
    std::uint32_t argument(unsigned index) { return setup_->call->argument(index); }
    void result(std::uint32_t value) { setup_->call->result(value, 1); }
    void result64(std::uint64_t value) { setup_->call->result(value, 2); }

    // `bytes` is 1, 2 or 4.
    std::uint32_t load(Address address, unsigned bytes = 4) {
        return setup_->call->load(address, bytes);
    }
    void store(Address address, std::uint32_t value, unsigned bytes = 4) {
        setup_->call->store(address, bytes, value);
    }

    // Makes this call take longer than NAME.cycles and its memory traffic.
    void add_cycles(std::uint64_t cycles) { setup_->call->add_cycles(cycles); }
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
    if constexpr (std::is_base_of_v<Instruction, T>) {
        // An override hides the form that it does not override.
        constexpr bool kTwo = requires(T& each) { each.execute(0U, 0U); };
        constexpr bool kThree = requires(T& each) { each.execute(0U, 0U, 0U); };
        static_assert(kTwo != kThree, "an Instruction has one public execute(a, b) or (a, b, c)");
        setup.operands = kThree ? 3 : 2;
        setup.member_bytes = sizeof(T) - sizeof(Instruction);
    } else if constexpr (std::is_base_of_v<Accelerator, T>) {
        setup.member_bytes = sizeof(T) - sizeof(Accelerator);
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
    } else if constexpr (std::is_base_of_v<Instruction, T>) {
        return {"instruction", make<T>};
    } else if constexpr (std::is_base_of_v<Accelerator, T>) {
        return {"accelerator", make<T>};
    } else {
        static_assert(std::is_base_of_v<Replacement, T>,
                      "a plug-in is a Replacement, Prefetcher, IndexFunction, BranchPredictor, "
                      "Instruction or Accelerator");
        return {"replacement", make<T>};
    }
}

} // namespace host
} // namespace pkbench

// Ends a plug-in's file. Its name is the file's.
#define PKBENCH_PLUGIN(Type)                                                                       \
    extern "C" [[gnu::visibility("default")]] const pkbench::host::Maker pkbench_plugin_1 =        \
        pkbench::host::maker_of<Type>()
