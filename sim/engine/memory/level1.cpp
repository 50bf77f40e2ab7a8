#include "memory/level1.hpp"

#include "base/window.hpp"

namespace pkbench::timing {
namespace {

constexpr u32 kNone = Cache::kNone;
// Bounds the memory of a prefetcher that never stops asking. A degree of 16 stays well below it.
constexpr std::size_t kMaxRequestsInBatch = std::size_t{1} << 23;

} // namespace

Level1Config::Level1Config(const Settings& machine, Side side)
    : cache(CacheConfig::of(machine, name_of(side))),
      prefetcher(machine, name_of(side) + ".prefetch"),
      prefetch_degree(machine.number(name_of(side) + ".prefetch_degree")),
      victim_lines(machine.number(name_of(side) + ".victim_lines")),
      write_through(side == Side::Data && machine.word("dcache.write") == "through"),
      read_allocate(side == Side::Data && machine.word("dcache.allocate") == "read") {}

Level1::Level1(const Level1Config& config, const Stream& stream, u64 window_bytes)
    : config_(config), stream_(stream), cache_(config.cache, *this, window_bytes),
      victims_(config.victim_lines) {
    if (config.prefetcher.name != "none") {
        config.cache.describe_to(hosted_prefetcher_, *this);
        hosted_prefetcher_.degree = config.prefetch_degree;
        prefetcher_ = &static_cast<Prefetcher&>(hosted_prefetcher_.load(config.prefetcher));
    }
}

void Level1::begin_batch(bool measured) {
    measured_ = measured;
    requests_.clear();
    resumes_at_ = 0;
}

void Level1::end_batch() {
    cache_.end_batch(measured_);
    hosted_prefetcher_.end_batch(measured_);
}

[[gnu::flatten]] void Level1::access(Reference reference) {
    if (reference.place < resumes_at_) {
        return;
    }
    now_ = reference;
    if (reference.place >= kBranch) {
        branch(reference.place - kBranch);
    } else if (const u32 slot = cache_.find(reference.line); slot != kNone) {
        hit(slot);
    } else {
        miss();
    }
}

void Level1::hit(u32 slot) {
    cache_.hit(now_.line, slot);
    Line& line = cache_.at(slot);
    const bool is_first_use = std::exchange(line.unused, false);
    if (is_first_use) {
        ask(Kind::FirstUse, now_.line, slot);
        useful_prefetches_ += measured_ && line.measured ? 1 : 0;
        publish(line);
    }
    if (now_.is_store) {
        write(slot);
    }
    if (is_first_use) {
        prefetcher_->on_first_use(stream_.address_at(now_.place));
    } else if (prefetcher_ != nullptr && prefetcher_->sees_hits) {
        prefetcher_->on_hit(stream_.address_at(now_.place));
    }
}

void Level1::miss() {
    u32 slot = kNone;
    if (const std::optional<Line> victim = victims_.take(now_.line)) {
        ask(Kind::VictimHit, now_.line);
        slot = install(*victim);
    } else if (now_.is_store && config_.read_allocate) {
        ask(Kind::WriteMiss, now_.line);
    } else {
        ask(Kind::Fill, now_.line);
        resumes_at_ = stream_.resumes_after_miss(now_.place);
        slot = install({now_.line});
    }
    if (now_.is_store) {
        write(slot);
    }
    if (prefetcher_ != nullptr) {
        prefetcher_->on_miss(stream_.address_at(now_.place));
    }
}

// A prefetched line that was never used is dropped, since it may not even have arrived.
u32 Level1::install(Line line) {
    const auto [slot, evicted] = cache_.fill(line);
    publish(line);
    if (evicted.number != kNone && !evicted.unused) {
        publish({.number = evicted.number, .unused = true});
        if (const Line leaves = victims_.put(evicted); leaves.dirty) {
            ask(Kind::WriteBack, leaves.number);
        }
    }
    return slot;
}

void Level1::write(u32 slot) {
    if (slot != kNone && !config_.write_through) {
        cache_.at(slot).dirty = true;
        publish(cache_.at(slot));
        return;
    }
    const auto [first, last] = stream_.extent_at(now_.place);
    const u64 line = u64{now_.line} << stream_.line_shift();
    const u64 end = std::min(last, line + config_.cache.style.line_bytes);
    for (u64 at = std::max(first, line); at < end;) {
        const u64 block = at - (at % kWriteBlockBytes);
        const u64 stop = std::min(end, block + kWriteBlockBytes);
        const auto bytes = static_cast<u16>((1U << (stop - block)) - (1U << (at - block)));
        requests_.push_back(
            {Kind::Write, Side::Data, bytes, static_cast<u32>(block), 0, now_.place});
        at = stop;
    }
}

void Level1::branch(u32 visit) {
    const Operation& op = stream_.batch().exit_of(visit).last();
    const Address target = stream_.batch().visits[visit].target & ~1U;
    op.calls ? prefetcher_->on_call(target, op.next & ~1U) : prefetcher_->on_return(target);
}

[[gnu::flatten]] void Level1::prefetch(Address address) {
    const u32 line = window::offset(address) >> stream_.line_shift();
    if (line >= stream_.lines() || cache_.find(line) != kNone || victims_.holds(line) ||
        stream_.in_scratchpad(line)) {
        return;
    }
    if (requests_.size() > kMaxRequestsInBatch) [[unlikely]] {
        throw std::runtime_error(config_.prefetcher.name + " asks for millions of lines at once");
    }
    const std::size_t request = requests_.size();
    ask(Kind::Prefetch, line);
    prefetching_ = line;
    const u32 slot = install({.number = line, .unused = true, .measured = measured_});
    prefetching_ = kNone;
    requests_[request].slot = slot;
}

Cause Level1::cause() const {
    if (prefetching_ != kNone) {
        const Address address = window::address(prefetching_ << stream_.line_shift());
        return {address, stream_.pc_at(now_.place), false, true};
    }
    return {stream_.address_at(now_.place), stream_.pc_at(now_.place), now_.is_store, false};
}

void Level1::ask(Kind kind, u32 line, u32 slot) {
    requests_.push_back({kind, stream_.side(), 0, line << stream_.line_shift(), slot, now_.place});
    counts_[static_cast<u8>(kind)] += measured_ ? 1 : 0;
}

bool Level1::can_be_silent() const {
    return !cache_.sees_hits() && config_.prefetcher.library.empty() &&
           (prefetcher_ == nullptr || !prefetcher_->sees_hits);
}

void Level1::publish(const Line& line) {
    if (silent_.masks != nullptr) {
        const u32 both = silent_.bit * 0x101;
        const u32 silent = line.dirty ? both : silent_.bit;
        u16& mask = silent_.masks[line.number];
        mask = static_cast<u16>((mask & ~both) | (line.unused ? 0 : silent));
    }
}

void Level1::report(Counts& counts) const {
    const auto count = [&](Kind kind) { return counts_[static_cast<u8>(kind)]; };
    const std::string name = name_of(stream_.side());
    counts[name + "_misses"] = count(Kind::Fill) + count(Kind::VictimHit) + count(Kind::WriteMiss);
    counts[name + "_accesses"] -= stream_.scratchpad_accesses();
    counts["scratchpad_accesses"] += stream_.scratchpad_accesses();
    counts["writebacks"] += count(Kind::WriteBack);
    counts["victim_hits"] += count(Kind::VictimHit);
    counts["prefetches"] += count(Kind::Prefetch);
    counts["icache_prefetches"] += stream_.side() == Side::Fetch ? count(Kind::Prefetch) : 0;
    counts["useful_prefetches"] += useful_prefetches_;
    cache_.report(counts, name);
    hosted_prefetcher_.report(counts, name);
}

} // namespace pkbench::timing
