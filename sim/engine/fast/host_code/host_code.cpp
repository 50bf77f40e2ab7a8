#include "fast/host_code/host_code.hpp"

#include "fast/host_code/stage.hpp"

namespace pkbench::host_code {
namespace {

constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kCodeBytes = 32 << 20;
constexpr std::size_t kLinks = kCodeBytes / 32;     // an exit's code is longer than that
constexpr std::size_t kLeastRoom = 16 * kPageBytes; // for a block

} // namespace

HostCode::HostCode(const InstructionSet::Traits& traits)
    : traits_(traits), memory_(kCodeBytes + (kLinks * sizeof(void*))),
      buffer_{{memory_.data(), kCodeBytes}} {}

bool HostCode::protect(std::size_t from, std::size_t to, int protection) const {
    from -= from % kPageBytes;
    return mprotect(&memory_[from], to - from, PROT_READ | protection) == 0;
}

bool HostCode::has(const Op& first) const {
    const auto start = reinterpret_cast<std::uintptr_t>(memory_.data());
    return reinterpret_cast<std::uintptr_t>(first.handler) - start < kCodeBytes;
}

const u8* HostCode::code_of(const Op& first) {
    return reinterpret_cast<const u8*>(first.handler) + kEntryBytes;
}

void HostCode::link(const Op& exit) {
    if (const auto waiting = awaiting_target_.extract(&exit)) {
        if (has(*exit.linked())) {
            *waiting.mapped() = code_of(*exit.linked());
        } else {
            awaiting_code_.emplace(exit.linked(), waiting.mapped());
        }
    }
}

#ifdef PKBENCH_HAS_HOST_CODE

std::unique_ptr<Compiler> HostCode::make(const Memory& memory,
                                         const InstructionSet::Traits& traits) {
    auto code = std::make_unique<HostCode>(traits);
    write_shared_code(code->buffer_);
    const bool can_wrap = memory.window_bytes() >> 32 != 0;
    return !can_wrap && code->protect(0, code->buffer_.used, PROT_EXEC) ? std::move(code) : nullptr;
}

bool HostCode::compile(std::span<Op> ops, std::span<const Step> steps) {
    if (is_full_ || has(ops[0])) {
        return false;
    }
    const Plan plan = stage(ops, steps, traits_);
    if (plan.graph.nodes[plan.order[0]].does == Does::Leave) {
        return false;
    }
    const std::size_t start = buffer_.used;
    std::vector<std::pair<const Op*, const u8**>> links;
    const auto destination_of = [&](const Op& exit) -> Destination {
        if (exit.immediate != 0 && exit.linked() == ops.data()) {
            return {&memory_[start + kEntryBytes], nullptr};
        }
        if (exit.immediate != 0 && has(*exit.linked())) {
            return {code_of(*exit.linked()), nullptr};
        }
        auto* const all = reinterpret_cast<const u8**>(&memory_[kCodeBytes]);
        return {nullptr, links.emplace_back(&exit, &all[links_used_ + links.size()]).second};
    };
    if (!protect(start, start + 1, PROT_WRITE)) {
        throw std::bad_alloc();
    }
    const Handler handler = write_block(buffer_, plan, ops, traits_.marks_skips, destination_of);
    if (!protect(start, buffer_.used, PROT_EXEC)) {
        throw std::bad_alloc();
    }
    is_full_ = buffer_.used + kLeastRoom > kCodeBytes;
    if (handler == nullptr) {
        return false;
    }
    ops[0].handler = handler;
    links_used_ += links.size();
    for (const auto& [exit, place] : links) {
        awaiting_target_[exit] = place;
        if (exit->immediate != 0) {
            link(*exit);
        }
    }
    while (const auto waiting = awaiting_code_.extract(ops.data())) {
        *waiting.mapped() = code_of(ops[0]);
    }
    return true;
}

#else

std::unique_ptr<Compiler> HostCode::make(const Memory& /*memory*/,
                                         const InstructionSet::Traits& /*traits*/) {
    return nullptr;
}
bool HostCode::compile(std::span<Op> /*ops*/, std::span<const Step> /*steps*/) { return false; }

#endif

} // namespace pkbench::host_code
