#include "extensions/traffic.hpp"

#include <utility>

namespace pkbench::extensions {
namespace {

constexpr u32 kLongestBurstBytes = 64; // sixteen words, as in AMBA AHB
// So that a batch's cycles fit in a word.
constexpr u32 kLongestWork = 1U << 20;

} // namespace

void Traffic::show(const Unit& unit, const Call& call, bool measured) {
    unit_ = &unit;
    entry_ = call.entry();
    add(Activity::Call, 0);
    add_work(call.added_cycles);
    std::array<u64, 2> words{}; // loaded, and stored
    for (const Call::Deed& deed : call.deeds) {
        if (deed.kind != Call::Deed::Kind::Argument) {
            const bool stores = deed.kind == Call::Deed::Kind::Store;
            for (u32 word = deed.address / 4; word <= (deed.address + deed.bytes - 1) / 4; ++word) {
                add_word(4 * word, stores);
                ++words[stores ? 1 : 0];
            }
        }
    }
    end_burst();
    flush();
    if (measured && unit.wanted.over_bus) {
        counts_["memory_read_bytes"] += 4 * words[0];
        counts_["memory_write_bytes"] += 4 * words[1];
    } else if (measured) {
        counts_["dcache_accesses"] += words[0] + words[1];
    }
}

// Powers of two keep the different blocks few.
void Traffic::add_work(u64 cycles) {
    while (cycles != 0) {
        const auto amount = static_cast<u32>(std::min<u64>(std::bit_floor(cycles), kLongestWork));
        add(Activity::Work, amount);
        cycles -= amount;
    }
}

void Traffic::add_word(u32 address, bool stores) {
    if (!unit_->wanted.over_bus) {
        add(Activity::Word, 0, stores);
        const auto visit = static_cast<u32>(visits_.size() - 1);
        data_.push_back(
            {window::offset(address), visit << Access::kVisitShift | Access::tag_of(0, stores)});
        return;
    }
    if (address != burst_.end || stores != burst_.stores || burst_.bytes == kLongestBurstBytes) {
        end_burst();
    }
    burst_ = {address + 4, burst_.bytes + 4, stores};
}

void Traffic::end_burst() {
    if (burst_.bytes != 0) {
        add(Activity::Burst, std::exchange(burst_.bytes, 0));
    }
}

void Traffic::add(Activity activity, u32 amount, bool stores) {
    if (visits_.size() == kBatchVisits) {
        flush();
    }
    const auto [found, is_new] = exits_.try_emplace({entry_, activity, amount, stores});
    if (is_new) {
        Operation op{.address = entry_, .next = entry_, .kind = unit_->kind};
        op.activity = activity;
        op.amount = amount;
        if (activity == Activity::Word) {
            (stores ? op.stores : op.loads) = 1;
            op.transfer_bytes = 4;
        }
        found->second = interpreter_.add_exit(op);
    }
    visits_.push_back({found->second, 0});
}

void Traffic::flush() {
    show_({&code_, interpreter_.exits(), visits_, data_, 0, {}, {}, {}});
    visits_.clear();
    data_.clear();
}

} // namespace pkbench::extensions
