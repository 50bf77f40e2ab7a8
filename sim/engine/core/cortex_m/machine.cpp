#include "core/cortex_m/machine.hpp"

#include "core/cortex_m/latency.hpp"

namespace pkbench::timing::cortex_m {

Machine::Machine(const Settings& settings, u16 view)
    : config_(Config::of(settings)), view_(view),
      data_is_cached_(config_.flash.separate_data_bus
                          ? settings.number("flash.data_cache_bytes") > 0
                          : config_.flash.cache) {}

std::span<const Stalls<i32>> Machine::run(Pipeline& pipeline, const Exit& exit,
                                          std::span<const Event> events) {
    const std::span<Step> steps = std::span(steps_).first(exit.instructions);
    for (u32 index = 0; index < steps.size(); ++index) {
        const Operation& op = (*exit.block)[index];
        steps[index] = {.op = &op,
                        .cycles = usual_cycles(config_.model, op),
                        .transfers = static_cast<u32>(op.loads + op.stores)};
    }
    absent_ = 0;
    for (const Event& event : events) {
        apply(event);
    }
    // The exit does not count a branch to the next instruction as taken, but the pipeline does.
    Step& last = steps.back();
    last.taken = exit.taken || (last.op->branches() && !last.op->conditional);

    pipeline.enter_block(config_, steps.front().op->address, absent_);
    for (u32 index = 0; index < steps.size(); ++index) {
        stalls_[index] = pipeline.run(config_, steps[index]);
    }
    pipeline.leave_block();
    return std::span(stalls_).first(steps.size());
}

void Machine::apply(const Event& event) {
    Step& step = steps_[event.index];
    std::array<FlashRead, kMaxTransfers>& reads = reads_[event.index];
    switch (event.kind) {
    case Event::Kind::Skipped:
        for (u32 mask = event.value; mask != 0; mask &= mask - 1) {
            steps_[event.index + static_cast<u32>(std::countr_zero(mask))].skipped = true;
        }
        break;
    case Event::Kind::Cycles: step.cycles = event.value; break;
    case Event::Kind::Transfers: step.transfers = event.value; break;
    case Event::Kind::Table:
        step.transfers = event.value;
        step.reads = reads.data();
        std::fill_n(reads.begin(), event.value, FlashRead{kTable + 2, kTable + 2, data_is_cached_});
        break;
    case Event::Kind::Literal:
        step.transfers = count_transfers(*step.op, event.value);
        step.reads = reads.data();
        for (u32 transfer = 0; transfer < step.transfers; ++transfer) {
            const u32 address = address_of_transfer(*step.op, event.value, transfer);
            reads[transfer] = {address >> config_.flash.row_shift,
                               address >> config_.flash.line_shift, data_is_cached_};
        }
        break;
    case Event::Kind::Absent:
        absent_ |= event.view == view_ ? u64{event.value} << event.index : 0;
        break;
    case Event::Kind::Read:
        if (event.view == view_) {
            FlashRead& read = reads[event.value >> 8];
            read.cached = read.cached && (event.value & Event::kMissed) == 0;
            read.row = (event.value & Event::kSameRow) != 0 ? kTable : read.row;
            read.line = (event.value & Event::kSameLine) != 0 ? kTable : read.line;
            read.line = (event.value & Event::kNextLine) != 0 ? kTable + 1 : read.line;
        }
        break;
    case Event::Kind::Exit: break;
    }
}

} // namespace pkbench::timing::cortex_m
