// Clocks a verilated core against a memory, and counts. It pauses whenever it needs Python, which
// has the program's pages and its operating system.
#include <optional>
#include <utility>

#include "memory.hpp"
#include "timing.hpp"

namespace pkbench::rtl {

// The opcodes are those of the RISC-V manual's two opcode maps.
void count_class(u32 instruction, Counts& counts) {
    const auto has = [&](u32 mask, u32 value) { return (instruction & mask) == value; };
    if (has(0x7f, 0x03) || has(0xe001, 0x4000)) {
        ++counts.loads;
    } else if (has(0x7f, 0x23) || has(0xe001, 0xc000)) {
        ++counts.stores;
    } else if (has(0xfe00'407f, 0x0200'0033)) {
        ++counts.multiplies;
    } else if (has(0x73, 0x63) || has(0x6003, 0x2001) || has(0xc003, 0xc001) ||
               (has(0xe07f, 0x8002) && !has(0xf80, 0))) {
        ++counts.branches;
    }
}

class Harness {
public:
    Harness(const Model& model, const Settings& settings, State& state)
        : memory(settings, state), model_(model), core_(model.make()), settings_(settings),
          state_(state), caches_{Cache(settings.icache), Cache(settings.dcache)} {
        // An asynchronous reset acts on its edge.
        for (const bool reset : {false, true, true, true}) {
            model_.cycle(core_, {reset, {}, {}}, out_);
        }
        out_ = {};
    }
    Harness(const Harness&) = delete;
    Harness& operator=(const Harness&) = delete;
    ~Harness() { model_.destroy(core_); }

    Pause run() {
        events.clear();
        for (u32 cycles = 0; cycles < kCyclesBetweenPolls; ++cycles) {
            if (const std::optional<Pause> pause = prepare()) {
                return *pause;
            }
            const std::optional<Pause> pause = finish_cycle();
            model_.cycle(core_, in_, out_);
            ++now_;
            if (pause) {
                return *pause;
            }
        }
        return now_ - last_retired_ > kPatienceCycles ? Pause::Stuck : Pause::Poll;
    }

    Memory memory;
    std::vector<Event> events; // since the last pause

private:
    static constexpr u32 kCyclesBetweenPolls = 1 << 16;
    static constexpr u64 kPatienceCycles = 1 << 20;
    enum Side : u8 { Fetch, Data };

    // Asks for all that this cycle needs of Python. It changes nothing that it cannot change again.
    std::optional<Pause> prepare() {
        const auto lacks = [&](bool is_used, u32 address, bool writes) {
            state_.address = address;
            return is_used && !memory.knows(address, writes);
        };
        if (lacks(out_.fetch.valid, out_.fetch.address, false) ||
            lacks(out_.retires, out_.retired_pc, false) ||
            lacks(out_.retires, out_.retired_pc + 2, false)) {
            return Pause::NeedsPage;
        }
        const Request& data = out_.data;
        if (data.valid && in_stub_ && data.address == stub::kMailbox + (4 * stub::StaleAddress)) {
            if (state_.address = memory.find_stale(); state_.address != 0) {
                return Pause::NeedsPage;
            }
        } else if (data.valid && !(in_stub_ && data.address >= stub::kMailbox)) {
            if (lacks(true, data.address, data.writes)) {
                return data.writes ? Pause::NeedsToWrite : Pause::NeedsPage;
            }
            if (!memory.allows(data.address, data.writes)) {
                return Pause::BadAccess;
            }
        }
        const bool is_marker = out_.retires && !in_stub_ &&
                               std::ranges::count(settings_.markers, out_.retired_pc) != 0;
        if (is_marker && std::exchange(last_marker_, now_) != now_) {
            state_.address = out_.retired_pc;
            return Pause::Marker;
        }
        return std::nullopt;
    }

    std::optional<Pause> finish_cycle() {
        if (in_stub_ && out_.restarts) {
            in_stub_ = false;
            uncounted_ = now_ - state_.counts.cycles - 1;
            bus_.drop_write_backs();
        }
        in_stub_ = in_stub_ || (out_.fetch.valid && out_.fetch.address == stub::kStart);
        if (settings_.is_wishbone != 0) {
            serve_wishbone();
        } else {
            serve_ports();
        }
        const std::optional<Pause> pause = out_.retires ? retire() : std::nullopt;
        if (std::exchange(is_called_, false)) {
            memory.after_call();
            return Pause::Trap;
        }
        return pause;
    }

    std::optional<Pause> retire() {
        const u32 pc = out_.retired_pc;
        last_retired_ = now_;
        in_stub_ = in_stub_ || pc == stub::kStart;
        if (in_stub_ || pc >= stub::kStart) {
            return std::nullopt;
        }
        const bool repeats = std::exchange(state_.last_pc, pc) == pc;
        ++state_.counts.instructions;
        state_.counts.cycles = now_ - out_.retired_age - uncounted_;
        note(Event::Retired, pc, now_ - out_.retired_age);

        const u64 words = u64{memory.fetch(pc + 2)} << 32 | memory.fetch(pc);
        const auto instruction = static_cast<u32>(words >> (8 * (pc % 4)));
        count_class(instruction, state_.counts);
        if (instruction == stub::kEcall) {
            in_stub_ = !has_own_handler_;
        } else if ((instruction & 0x7f) == stub::kEcall && (instruction & 0x3000) != 0) {
            const u32 csr = instruction >> 20;
            const bool writes = (instruction & 0x3000) == 0x1000 || (instruction & 0xf'8000) != 0;
            has_own_handler_ = has_own_handler_ || (csr == stub::kMtvec && writes);
            constexpr u32 kMcycle = 0xb00, kCycle = 0xc00;
            if ((csr == kMcycle || csr == kCycle) && (instruction & 0xf80) != 0) {
                return Pause::CounterRead;
            }
        }
        constexpr u32 kShortJumpToItself = 0xa001;
        const bool rests =
            instruction == stub::kJumpToItself || (instruction & 0xffff) == kShortJumpToItself;
        return repeats && rests ? std::optional(Pause::AtRest) : std::nullopt;
    }

    u32 transfer(Side side, const Request& request) {
        if (side == Fetch) {
            return memory.fetch(request.address);
        }
        if (!request.writes) {
            return memory.load(request.address);
        }
        is_called_ = memory.store(request);
        return 0;
    }

    void serve_ports() {
        if (out_.fetch.valid && in_.fetch.ready) {
            grant(Fetch, out_.fetch);
        }
        if (out_.data.valid && in_.data.ready) {
            grant(Data, out_.data);
        }
        bus_.advance();
        in_ = {false, ports_[Fetch].advance(), ports_[Data].advance()};
        for (const Side side : {Fetch, Data}) {
            if ((side == Fetch ? in_.fetch : in_.data).valid) {
                note_answer(side, ports_[side].address);
            }
        }
    }

    void grant(Side side, const Request& request) {
        Port& port = ports_[side];
        port = {true, false, 0, request.address, transfer(side, request)};
        note_request(side, request);
        if (in_stub_ || request.address >= stub::kStart) {
            return;
        }
        Cache& cache = caches_[side];
        if (!cache.exists()) {
            port.cycles_left = settings_.wait_states;
            return;
        }
        const Cache::Outcome outcome = cache.access(request.address, request.writes);
        if (outcome.misses) {
            count_miss(side);
            bus_.ask(cache.line_cycles(), &port);
        }
        if (outcome.writes_back) {
            ++state_.counts.writebacks;
            bus_.ask(cache.line_cycles(), nullptr);
        }
    }

    // The two masters share one slave. Each holds its request until the last word's ACK.
    void serve_wishbone() {
        const std::array<const Request*, 2> requests{&out_.fetch, &out_.data};
        for (const Side side : {Fetch, Data}) {
            if (requests[side]->valid && std::ranges::count(masters_, side) == 0) {
                masters_.push_back(side);
                note_request(side, *requests[side]);
                if (requests[side]->continues && !in_stub_) {
                    count_miss(side);
                }
            }
        }
        const bool acknowledged = in_.fetch.valid || in_.data.valid;
        in_ = {};
        if (masters_.empty()) {
            return;
        }
        const Side side = masters_.front();
        Request request = *requests[side];
        if (acknowledged && !request.continues) {
            masters_.pop_front();
            return;
        }
        if (acknowledged) {
            request.address += 4;
            cycles_to_ack_ = in_stub_ ? 1 : settings_.beat_cycles;
        } else if (cycles_to_ack_ == 0) {
            cycles_to_ack_ = in_stub_ ? 1 : settings_.latency;
        }
        if (--cycles_to_ack_ == 0) {
            (side == Fetch ? in_.fetch : in_.data) = {false, true, transfer(side, request)};
            note_answer(side, request.address);
        }
    }

    void count_miss(Side side) {
        ++(side == Fetch ? state_.counts.icache_misses : state_.counts.dcache_misses);
    }
    void note_request(Side side, const Request& request) {
        const Event::Kind data = request.writes ? Event::Store : Event::Load;
        note(side == Fetch ? Event::Fetch : data, request.address, now_);
    }
    void note_answer(Side side, u32 address) {
        note(side == Fetch ? Event::FetchAnswer : Event::DataAnswer, address, now_ + 1);
    }
    void note(Event::Kind kind, u32 address, u64 cycle) {
        if ((settings_.traces >> kind & 1) != 0 && !in_stub_) {
            events.push_back({kind, address, cycle - uncounted_});
        }
    }

    const Model& model_;
    void* core_;
    Settings settings_;
    State& state_;
    Inputs in_;
    Outputs out_;

    u64 now_ = 0;
    u64 uncounted_ = 0; // the cycles spent in the stub
    u64 last_retired_ = 0;
    u64 last_marker_ = 0;
    bool in_stub_ = true;
    bool is_called_ = false;
    bool has_own_handler_ = false;

    std::array<Cache, 2> caches_;
    std::array<Port, 2> ports_;
    LineBus bus_;
    std::deque<Side> masters_; // those that wait for Wishbone, and first the one that has it
    u32 cycles_to_ack_ = 0;
};

#pragma GCC visibility push(default)
extern "C" {
Harness* pkbench_make(const Model* model, const Settings* settings, State* state) {
    return new Harness(*model, *settings, *state);
}
void pkbench_destroy(Harness* harness) { delete harness; }
Pause pkbench_run(Harness* harness) { return harness->run(); }
void pkbench_map(Harness* harness, u32 address, bool writes, u8* bytes) {
    harness->memory.map(address, writes, bytes);
}
std::size_t pkbench_events(Harness* harness, const Event** first) {
    *first = harness->events.data();
    return harness->events.size();
}
}
#pragma GCC visibility pop

} // namespace pkbench::rtl
