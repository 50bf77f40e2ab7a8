#include "core/cortex_m/group.hpp"

namespace pkbench::timing::cortex_m {

Group::Group(std::span<const Settings* const> machines) {
    for (const Settings* machine : machines) {
        const ViewConfig config = ViewConfig::of(*machine);
        const auto number = static_cast<u16>(std::ranges::find(views_, config, &FlashView::config) -
                                             views_.begin());
        if (number == views_.size()) {
            views_.emplace_back(config, number);
        }
        machines_.emplace_back(*machine, number);
    }
    for (FlashView& view : views_) {
        if (view.has_cache()) {
            with_caches_.push_back(&view);
        }
        if (view.heeds_data()) {
            heeding_data_.push_back(&view);
        }
    }
    // Each view may have an event for every transfer, and the block has a few of its own.
    events_.resize((views_.size() + 1) * (kMaxBlockInstructions + 1) * Machine::kMaxTransfers);
}

Event* Group::load(const Batch& batch, const Events::Found& found, Event* out) {
    const Operation& op = (*batch.exit_of(found.visit).block)[found.event.index];
    for (FlashView* view : heeding_data_) {
        out = view->load(op, found, out);
    }
    return out;
}

void Group::forget_code() {
    reaches_.clear();
    for (FlashView& view : views_) {
        view.forget_code();
    }
}

} // namespace pkbench::timing::cortex_m
