#include "core/cortex_m/events.hpp"

#include <algorithm>

#include "base/window.hpp"
#include "core/cortex_m/latency.hpp"

namespace pkbench::timing::cortex_m {
namespace {

bool is_aligned(const Operation& op, u32 address) {
    return (address & (op.transfer_bytes - 1U)) == 0;
}

} // namespace

// An odd word goes as a byte, a halfword and a byte. Anything else unaligned goes in two halves.
u32 count_transfers(const Operation& op, u32 address) {
    if (is_aligned(op, address)) {
        return op.loads + op.stores;
    }
    return op.transfer_bytes == 4 && address % 2 != 0 ? 3 : 2;
}

u32 address_of_transfer(const Operation& op, u32 address, u32 transfer) {
    if (is_aligned(op, address) || transfer == 0) {
        return address + (4 * transfer);
    }
    return (address & ~1U) + (2 * transfer);
}

const Events::Found* Events::find(const Batch& batch) {
    found_.clear();
    for (const auto finder : {&Events::find_skips, &Events::find_cycles, &Events::find_transfers}) {
        more_.clear();
        (this->*finder)(batch);
        merge();
    }
    found_.push_back({{}, kBatchVisits, 0});
    return found_.data();
}

void Events::merge() {
    if (found_.empty()) {
        found_.swap(more_);
    } else if (!more_.empty()) {
        merged_.resize(found_.size() + more_.size());
        std::ranges::merge(found_, more_, merged_.begin(), {}, &Found::visit, &Found::visit);
        found_.swap(merged_);
    }
}

void Events::find_skips(const Batch& batch) {
    for (u32 visit = 0; visit < batch.skipped_masks.size(); ++visit) {
        u8 index = 0;
        for (u64 mask = batch.skipped_masks[visit]; mask != 0; mask >>= 32, index += 32) {
            more_.push_back({{static_cast<u32>(mask), Event::Kind::Skipped, index}, visit, 0});
        }
    }
}

void Events::find_cycles(const Batch& batch) {
    for (const OperandValues& values : batch.operands) {
        const Operation& op = batch.operation_of({0, values.tag});
        const u32 cycles = cycles_with(op, values.n, values.m);
        if (cycles != usual_cycles(Model::M3, op)) {
            const auto index = static_cast<u8>(values.index());
            more_.push_back({{cycles, Event::Kind::Cycles, index}, values.visit(), 0});
        }
    }
}

void Events::find_transfers(const Batch& batch) {
    for (const Access& access : batch.data) {
        const u32 address = window::address(access.offset);
        if (address >= kFlashEnd && address % 4 == 0) [[likely]] {
            continue;
        }
        // An instruction has an access in each run of 16 bytes, and the first tells all.
        if (&access != batch.data.data() && (&access)[-1].tag == access.tag) {
            continue;
        }
        const Operation& op = batch.operation_of(access);
        const auto index = static_cast<u8>(access.index());
        Event event{count_transfers(op, address), Event::Kind::Transfers, index};
        if (address < kFlashEnd && op.reads_pc && op.address_registers() == 0) {
            event = {address, Event::Kind::Literal, index};
        } else if (address < kFlashEnd) {
            event.kind = Event::Kind::Table;
        } else if (is_aligned(op, address)) {
            continue;
        }
        more_.push_back({event, access.visit(), address});
    }
}

} // namespace pkbench::timing::cortex_m
