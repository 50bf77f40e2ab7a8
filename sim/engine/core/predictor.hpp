// A branch predictor: a branch target buffer, and for the direction a bimodal table or a plug-in.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/plugin_host.hpp"
#include "trace/observer.hpp"

namespace pkbench::timing {

struct PredictorConfig {
    u32 counters;
    u32 btb_entries;
    u32 btb_ways;
    PartConfig kind;

    explicit PredictorConfig(const Settings& machine)
        : counters(machine.number("predictor.counters")),
          btb_entries(machine.number("predictor.btb_entries")),
          btb_ways(machine.number("predictor.btb_ways")), kind(machine, "predictor.kind") {}

    [[nodiscard]] u64 host_bytes() const { return (2ULL * counters) + (8ULL * btb_entries); }
};

struct Prediction {
    bool redirect = false; // fetching went the wrong way
    u32 wrong_target = 0;  // where it jumped to in error, or 0 if it ran straight on
};

// A prediction in one word: 0 if it was right, or else its wrong target with bit 0 set.
using PackedPrediction = u32;
constexpr Prediction unpack(PackedPrediction word) { return {word != 0, word & ~1U}; }

// What the predictor said of a branch on a wrong path.
struct Guess {
    u32 branch;
    bool conditional;
    u32 target;
    bool trains; // the predictor later takes it for the branch's outcome
};

// resolve() does not branch on the guest's outcome, because the host would mispredict that as often
// as the guest does. So an exit that needs no counter or no BTB entry is given a dummy one.
class Predictor {
public:
    explicit Predictor(const PredictorConfig& config);
    Predictor(const Predictor&) = delete;
    Predictor& operator=(const Predictor&) = delete;

    // Must see each exit before a visit names it.
    void add_exits(std::span<const Exit> exits);
    void forget_exits();

    // With a plug-in, only predict() and learn() will do, and not resolve().
    [[nodiscard]] bool has_plugin() const { return plugin_ != nullptr; }
    HostedPart& hosted() { return hosted_; }

    // Gives the same prediction as resolve(), but does not train the predictor.
    [[nodiscard]] PackedPrediction predict(Visit visit) const {
        const Site& site = sites_[visit.exit];
        const bool asks = plugin_ != nullptr && site.counter != &always_taken_;
        const bool taken = asks ? plugin_->predict(branches_[visit.exit]) : *site.counter >= 2;
        const u32 predicted = taken ? site.entry->target : 0;
        return predicted != visit.target ? predicted | 1 : 0;
    }
    // Where fetching would jump from a branch on a wrong path, or 0 if it would run straight on.
    [[nodiscard]] u32 target_of(u32 branch, bool conditional) const;
    [[nodiscard]] bool still_guesses(const Guess& guess) const {
        return target_of(guess.branch, guess.conditional) == guess.target;
    }
    // Trains the predictor after predict(), on the branch and on its wrong path's guesses.
    void learn(Visit visit, u64 now, std::span<const Guess> guesses);

    // Predicts the visit's branch, then learns where it went. `now` must rise, from 1.
    PackedPrediction resolve(Visit visit, u64 now) {
        const Site& site = sites_[visit.exit];
        const u32 counter = *site.counter;
        const u32 predicted = site.entry->target & (0 - (counter >> 1));
        *site.counter = static_cast<u16>((site.next_counter >> (4 * counter)) & 3);
        *site.last_taken = now;
        if (((site.entry->target ^ visit.target) & site.learns) != 0) [[unlikely]] {
            set_target(*site.entry, visit.target);
        }
        return (predicted | 1) & (0 - static_cast<u32>(predicted != visit.target));
    }

private:
    // Each branch has one, whether or not the BTB holds it now.
    struct Entry {
        u32 set = 0;
        u32 target = 0; // 0 while the BTB does not hold it
        u64 last_taken = 0;
    };
    // What resolve() reads and writes for one exit.
    struct Site {
        u16* counter;
        Entry* entry;
        u64* last_taken;
        u32 next_counter; // hex digit N is the value that follows N
        u32 learns;       // all ones if the BTB is told of this exit
    };

    void set_target(Entry& entry, u32 target);

    std::vector<u16> counters_;
    std::vector<Entry*> btb_;
    u32 ways_;
    std::unordered_map<u32, Entry> entries_;
    std::vector<Site> sites_;
    std::vector<u32> branches_; // the address of each site's, if there is a plug-in
    HostedPart hosted_;
    BranchPredictor* plugin_ = nullptr;

    u16 always_taken_ = 3;
    Entry absent_;
    u64 unread_ = 0;
};

} // namespace pkbench::timing
