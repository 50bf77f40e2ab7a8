// Counts the places where a secret decides something that takes time.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "observers/leaks/calls.hpp"

namespace pkbench::leaks {

// What the secret decides. pkbench.leaks.model words each, by these names.
enum class Cause : u8 {
    Branch,
    Target,
    Condition,
    SystemCall,
    Load,
    Store,
    Multiply,
    Divide,
    Accelerator
};
inline constexpr std::array kCauseNames{"branch", "target",   "condition", "system-call", "load",
                                        "store",  "multiply", "divide",    "accelerator"};

// Of the loads or stores of one finding.
struct Reach {
    u32 secret_bits = 0; // of the addresses of their first and last bytes
    u32 lowest = ~0U;

    void add(Reach other) {
        secret_bits |= other.secret_bits;
        lowest = std::min(lowest, other.lowest);
    }
};

struct Finding {
    u32 address = 0;
    Cause cause = Cause::Branch;
    std::vector<u32> stack; // the calls that first led here
    u64 count = 0;
    Reach reach{};
    bool in_region = true; // if not, it came before a region began, and never within one
};

class Findings {
public:
    void add(u32 address, Cause cause, const Calls& calls, Reach reach) {
        const Callers& callers = calls.callers();
        const Key key{u64{address} << 8 | static_cast<u8>(cause),
                      u64{callers[0]} << 32 | callers[1], callers[2]};
        // Findings mostly recur in the same order.
        Tally*& next = last_->next;
        if (next == nullptr || !next->is(key)) [[unlikely]] {
            next = look_up(key, address, cause, calls);
        }
        last_ = next;
        Tally& tally = *last_;
        if (tally.count_in_batch++ == 0) {
            in_batch_.push_back(&tally);
        }
        tally.reach_in_batch.add(reach);
    }

    // Only now is it known whether the batch was in the measured region.
    void end_batch(bool measured) {
        for (Tally* tally : in_batch_) {
            const u64 count = std::exchange(tally->count_in_batch, 0);
            const Reach reach = std::exchange(tally->reach_in_batch, {});
            if (!measured && tally->since_region.count == 0) {
                since_region_.push_back(tally);
            }
            (measured ? tally->inside : tally->since_region).add({count, reach});
        }
        // A branch on a secret makes what it decides public, so it may hide the region's own leaks.
        if (measured) {
            for (Tally* tally : since_region_) {
                tally->before.add(std::exchange(tally->since_region, {}));
            }
            since_region_.clear();
        }
        in_batch_.clear();
    }

    // In order of address. What came after the last region is left out.
    [[nodiscard]] std::vector<Finding> all() const {
        std::vector<Finding> found;
        for (const auto& [key, tally] : tallies_) {
            const bool in_region = tally.inside.count != 0;
            if (const Sum& sum = in_region ? tally.inside : tally.before; sum.count != 0) {
                const Finding& first = tally.finding;
                found.push_back(
                    {first.address, first.cause, first.stack, sum.count, sum.reach, in_region});
            }
        }
        return found;
    }

private:
    static constexpr u32 kRecentBits = 15;

    using Key = std::array<u64, 3>;
    struct Sum {
        u64 count = 0;
        Reach reach;

        void add(Sum other) {
            count += other.count;
            reach.add(other.reach);
        }
    };
    struct Tally {
        Key key{};
        Tally* next = nullptr; // the one that was counted after it, last time
        u32 count_in_batch = 0;
        Reach reach_in_batch;
        Sum inside;
        Sum before;
        Sum since_region;
        Finding finding;

        [[nodiscard]] bool is(const Key& other) const {
            return ((key[0] ^ other[0]) | (key[1] ^ other[1]) | (key[2] ^ other[2])) == 0;
        }
    };

    [[gnu::noinline]] Tally* look_up(Key key, u32 address, Cause cause, const Calls& calls) {
        const u64 hash = (key[0] + key[1] + (key[2] << 17)) * kGoldenRatio;
        Tally*& recent = recent_[hash >> (64 - kRecentBits)];
        if (recent == nullptr || !recent->is(key)) {
            const auto [entry, is_new] = tallies_.try_emplace(key);
            recent = &entry->second;
            if (is_new) {
                recent->key = key;
                recent->finding = {address, cause, calls.stack()};
            }
        }
        return recent;
    }

    std::map<Key, Tally> tallies_;
    // A direct-mapped cache of the map: on XScale, every fourth instruction may be a finding.
    std::vector<Tally*> recent_ = std::vector<Tally*>(1U << kRecentBits);
    std::unique_ptr<Tally> start_ = std::make_unique<Tally>(); // stands before the first
    Tally* last_ = start_.get();
    std::vector<Tally*> in_batch_;
    std::vector<Tally*> since_region_;
};

} // namespace pkbench::leaks
