// Finds the loads that read bytes which one of the two instructions before them has stored. Each
// access must be a whole instruction's, and lie within a word.
#pragma once

#include <array>

#include "trace/batch.hpp"

namespace pkbench::timing {

class StoreOverlaps {
public:
    // Calls `found(load, stores)` for each, where `stores` is as in Step::overlapped_stores.
    template <class Found>
    void advance(const Batch& batch, Found&& found) {
        const std::span<const Access> data = batch.data;
        for (std::size_t place = 0; place < data.size(); ++place) {
            const Access load = data[place];
            const auto may_overlap = [&](Access store) {
                return (((store.offset ^ load.offset) & ~3U) | (~store.tag & Access::kDirty) |
                        (load.tag & Access::kDirty)) == 0;
            };
            if (place >= kReach && !may_overlap(data[place - 1]) && !may_overlap(data[place - 2])) {
                continue;
            }
            if (const u32 stores = load.is_store() ? 0 : stores_under(batch, place); stores != 0) {
                found(load, stores);
            }
        }
        const Access end{0, static_cast<u32>(batch.visits.size()) << Access::kVisitShift};
        carried_ = stores_before(batch, data.size(), end);
    }

private:
    static constexpr u32 kReach = 2;

    // The bytes of one access, which are none if it is not a store.
    struct Extent {
        u32 offset = 0;
        u32 bytes = 0;
    };
    using Stores = std::array<Extent, kReach>; // of the last instructions, latest first

    // In instructions. Any distance beyond the reach may be given as a shorter one that is too.
    static u32 distance(const Batch& batch, Access from, Access to) {
        u32 count = to.index() - from.index();
        for (u32 visit = from.visit(); visit < to.visit() && visit <= from.visit() + kReach;
             ++visit) {
            count += batch.exit_of(visit).instructions;
        }
        return count;
    }

    // `place` is that of the first access at or after the instruction that `at` is tagged with.
    [[nodiscard]] Stores stores_before(const Batch& batch, std::size_t place, Access at) const {
        Stores stores{};
        for (u32 age = distance(batch, {0, 0}, at), old = 0; age < kReach; ++age, ++old) {
            stores[age] = carried_[old];
        }
        for (const Access access : batch.data.first(place).last(std::min<u64>(place, kReach))) {
            const u32 age = distance(batch, access, at) - 1;
            if (access.is_store() && age < kReach) {
                stores[age] = {access.offset, batch.operation_of(access).transfer_bytes};
            }
        }
        return stores;
    }

    [[nodiscard]] u32 stores_under(const Batch& batch, std::size_t place) const {
        const Access load = batch.data[place];
        const u32 end = load.offset + batch.operation_of(load).transfer_bytes;
        u32 mask = 0;
        for (u32 age = 0; const auto [offset, bytes] : stores_before(batch, place, load)) {
            mask |= offset < end && load.offset < offset + bytes ? 1U << age : 0;
            ++age;
        }
        return mask;
    }

    Stores carried_{}; // from the batches before
};

} // namespace pkbench::timing
