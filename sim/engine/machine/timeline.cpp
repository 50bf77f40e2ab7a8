#include "machine/timeline.hpp"

namespace pkbench::timing {

PlainTimeline::PlainTimeline(const Settings& machine, std::unique_ptr<Processor> processor,
                             bool is_profiled)
    : processor_(std::move(processor)), is_profiled_(is_profiled), finder_(machine),
      events_(std::array{&machine}) {
    runs_far_ahead_ = processor_->runs_far_ahead();
    if (const std::optional<PredictorConfig>& config = processor_->predictor()) {
        predictor_ = std::make_unique<Predictor>(*config);
    }
}

void PlainTimeline::observe(const Batch& batch, bool measured) {
    if (predictor_) {
        predictor_->add_exits(batch.exits);
    }
    arrays_.release();
    u32 index = 0;
    const auto time = [&](Visit visit, PackedPrediction prediction, std::span<const Event> events) {
        Ending ending{
            batch.exits[visit.exit], *batch.code, predictor_.get(), unpack(prediction), {}};
        TimedBlock timed = run(index++, ending, events);
        processor_->complete(timed, arrays_, is_profiled_);
        totals_.mix.add(*timed.block, measured ? 1 : 0);
        totals_.add(timed.total, measured ? 1 : 0);
        return std::pair(copy_into<TimedBlock>(arrays_, {&timed, 1}).data(),
                         copy_into<Guess>(arrays_, ending.guesses));
    };
    lay_out(batch, measured, time);
}

void PlainTimeline::describe_run_ahead(const TimedBlock& timed) {
    for (const TimedBlock::Source& source : std::span(timed.sources, timed.touch_count)) {
        const bool ends_path = timed.flushes && run_ahead_.size() + 1 == fetch_count_;
        const auto path_end = static_cast<u32>(timed.flushes && source.is_wrong ? fetch_count_ : 0);
        run_ahead_.push_back({flushes_, source.lead, path_end, ends_path});
    }
    flushes_ += timed.flushes ? 1 : 0;
}

void PlainTimeline::forget_code() {
    events_.forget_code();
    if (predictor_) {
        predictor_->forget_exits();
    }
}

Counts PlainTimeline::counts() const {
    Counts counts = processor_->counts(totals());
    events_.report(0, counts);
    if (predictor_) {
        predictor_->hosted().report(counts, "predictor");
    }
    return counts;
}

} // namespace pkbench::timing
