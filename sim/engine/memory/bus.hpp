// What one machine's transfers cost. The memory bus moves one thing at a time, in the order asked.
// docs/memory.md gives these rules.
#pragma once

#include <algorithm>
#include <deque>

#include "memory/next_level.hpp"

namespace pkbench::timing {

constexpr u32 kVictimHitCycles = 1;

struct BusConfig {
    u32 latency;
    u32 bus_bytes;
    u32 beat_cycles;
    u32 l2_hit_cycles; // 0 if there is no L2
    u32 write_buffer_entries;
    std::array<u32, 2> line_bytes; // of what comes from memory, for each side

    explicit BusConfig(const Settings& machine)
        : latency(machine.number("memory.latency")), bus_bytes(machine.number("memory.bus_bytes")),
          beat_cycles(machine.number("memory.beat_cycles")),
          l2_hit_cycles(machine.has("l2.sets") ? machine.number("l2.hit_cycles") : 0),
          write_buffer_entries(machine.number("dcache.write_buffer_entries")),
          line_bytes{machine.number(l2_hit_cycles != 0 ? "l2.line_bytes" : "icache.line_bytes"),
                     machine.number(l2_hit_cycles != 0 ? "l2.line_bytes" : "dcache.line_bytes")} {}

    [[nodiscard]] u32 bytes_of(Side side) const { return line_bytes[static_cast<u8>(side)]; }
    [[nodiscard]] u32 penalty_of(Side side) const {
        return latency + (beat_cycles * ((bytes_of(side) / bus_bytes) - 1));
    }
    // How many beats carry these bytes of a block.
    [[nodiscard]] u32 beats_of(u32 bytes) const {
        const u32 width = std::min(bus_bytes, kWriteBlockBytes);
        u32 beats = 0;
        for (; bytes != 0; bytes >>= width) {
            beats += (bytes & ((1U << width) - 1)) != 0 ? 1 : 0;
        }
        return beats;
    }

    auto operator<=>(const BusConfig&) const = default;
};

// An account is where stalls are charged. This is the plainest: a machine's total for one side.
struct Total {
    u64* cycles;
    void add(u64 more) const { *cycles += more; }
};
struct Totals {
    std::array<u64, 2> cycles{};

    Total operator()(const Request& /*request*/, Side side) {
        return {&cycles[static_cast<u8>(side)]};
    }
    [[nodiscard]] u64 of(Side side) const { return cycles[static_cast<u8>(side)]; }
};

template <class Account>
class Bus {
public:
    // The slots are those that transfers can name: the I-cache's, the D-cache's and the L2's.
    explicit Bus(const BusConfig& config, std::array<std::size_t, 3> slots = {})
        : config_(config),
          penalties_{config.penalty_of(Side::Fetch), config.penalty_of(Side::Data)},
          arrivals_{std::vector<u64>(slots[0]), std::vector<u64>(slots[1])},
          l2_arrivals_(slots[2] + 1) {}

    // Takes each transfer of a measured batch, in order. `account_of(request, side)` gives the
    // account for that side's stalls of the instruction that made the request.
    template <class AccountOf>
    [[gnu::always_inline]] void take(const Transfer& transfer, AccountOf& account_of) {
        using Kind = Request::Kind;
        const Request& request = transfer.request;
        const Account account = account_of(request, request.side);
        cycle_ = transfer.cycle;
        if (request.kind == Kind::Prefetch) {
            arrival_of(request) = read(transfer, now(), account);
        } else if (request.kind == Kind::FirstUse) {
            late_prefetches_ += arrival_of(request) > now() ? 1 : 0;
            stall_until(arrival_of(request), account);
        } else if (request.kind == Kind::Fill) {
            if (transfer.reads_memory && free_at_ > now() + config_.l2_hit_cycles) {
                stall_until(free_at_ - config_.l2_hit_cycles, ahead_);
            }
            const u64 began = now() - std::min<u64>(transfer.hidden, now());
            stall_until(read(transfer, began, account), account);
        } else if (request.kind == Kind::VictimHit) {
            account.add(kVictimHitCycles); // as for a TLB miss, the bus's clock stands still
        } else if (request.kind == Kind::Write) {
            write(transfer, account);
        } else if (transfer.reads_memory) {
            read(transfer, now(), account); // the rest of an L2 line
        }
        if (transfer.writes_memory) {
            occupy(now(), penalties_[1], account_of(request, Side::Data));
            written_bytes_ += config_.bytes_of(Side::Data);
        }
    }

    void end_batch(u32 cycles) {
        clock_ += cycles;
        cycle_ = 0;
    }

    // For a core that keeps the time itself: the next transfer is asked for in this cycle.
    void go_to(u64 cycle) { clock_ = cycle; }

    // Lets the time of some L2 hits pass, for a fast path that charges them itself.
    void pass_l2_hits(u32 hits) { clock_ += u64{hits} * config_.l2_hit_cycles; }

    // Ends a region: whatever is under way finishes, and nothing later waits for it.
    void drain() {
        clock_ = std::max({clock_, free_at_, writes_.empty() ? 0 : writes_.back().done}) +
                 config_.l2_hit_cycles;
    }

    void report(Counts& counts) const {
        counts.insert({{"memory_read_bytes", read_bytes_},
                       {"memory_write_bytes", written_bytes_},
                       {"late_prefetches", late_prefetches_}});
    }

private:
    struct Write {
        u32 block;
        u16 bytes;
        u64 start;
        u64 done;
    };

    [[nodiscard]] u64 now() const { return clock_ + cycle_; }
    u64& arrival_of(const Request& request) {
        return arrivals_[static_cast<u8>(request.side)][request.slot];
    }

    void stall_until(u64 time, Account account) {
        const u64 cycles = std::max(time, now()) - now();
        account.add(cycles);
        clock_ += cycles;
    }

    // Holds the bus as soon after `asked` as it is free, and returns when that ends.
    u64 occupy(u64 asked, u32 cycles, Account account) {
        ahead_ = account;
        return free_at_ = std::max(free_at_, asked) + cycles;
    }

    // Returns when the line arrives.
    u64 read(const Transfer& transfer, u64 asked, Account account) {
        asked += config_.l2_hit_cycles;
        u64& in_l2 = l2_arrivals_[transfer.l2_slot];
        if (transfer.reads_memory) {
            const Side side = transfer.request.side;
            in_l2 = occupy(asked, penalties_[static_cast<u8>(side)], account);
            read_bytes_ += config_.bytes_of(side);
        }
        return std::max(asked, in_l2);
    }

    [[gnu::noinline]] void write(const Transfer& transfer, Account account) {
        const Request& request = transfer.request;
        while (!writes_.empty() && writes_.front().done <= now()) {
            writes_.pop_front();
        }
        if (!transfer.reads_memory && coalesce(request)) {
            return;
        }
        if (!writes_.empty() && writes_.size() >= config_.write_buffer_entries) {
            stall_until(writes_.front().done, account);
            writes_.pop_front();
        }
        Write entry{request.offset, request.bytes, 0, 0};
        if (config_.l2_hit_cycles != 0) {
            entry.start = std::max(now(), writes_.empty() ? 0 : writes_.back().done);
            entry.done = read(transfer, entry.start, account);
        } else {
            const u32 beats = config_.beats_of(request.bytes);
            entry.start = std::max(now(), free_at_);
            entry.done =
                occupy(now(), config_.latency + (config_.beat_cycles * (beats - 1)), account);
            written_bytes_ += static_cast<u32>(std::popcount(request.bytes));
        }
        if (config_.write_buffer_entries == 0) {
            stall_until(entry.done, account);
        } else {
            writes_.push_back(entry);
        }
    }

    // A store joins an entry for its block that has not started to leave.
    bool coalesce(const Request& request) {
        const auto entry = std::ranges::find_if(writes_, [&](const Write& each) {
            return each.block == request.offset && each.start > now();
        });
        if (entry == writes_.end()) {
            return false;
        }
        const u16 before = std::exchange(entry->bytes, entry->bytes | request.bytes);
        if (config_.l2_hit_cycles == 0) {
            const u32 more = config_.beats_of(entry->bytes) - config_.beats_of(before);
            for (Write& later : std::ranges::subrange(entry, writes_.end())) {
                later.start += &later == &*entry ? 0 : more * config_.beat_cycles;
                later.done += u64{more} * config_.beat_cycles;
            }
            free_at_ += u64{more} * config_.beat_cycles;
            written_bytes_ += static_cast<u32>(std::popcount(entry->bytes) - std::popcount(before));
        }
        return true;
    }

    BusConfig config_;
    std::array<u32, 2> penalties_; // for each side

    // The time is `clock_`, which gains every stall, plus the transfer's cycle in its batch.
    u64 clock_ = 0;
    u32 cycle_ = 0;
    u64 free_at_ = 0;
    Account ahead_{}; // a wait for the bus is charged to whatever holds it last
    std::array<std::vector<u64>, 2> arrivals_; // of the prefetch into each slot of each L1
    std::vector<u64> l2_arrivals_;
    std::deque<Write> writes_; // the write buffer, oldest first
    u64 late_prefetches_ = 0;
    u64 read_bytes_ = 0;
    u64 written_bytes_ = 0;
};

} // namespace pkbench::timing
