#include "extensions/checker.hpp"

#include <utility>

#include "base/fault.hpp"

namespace pkbench::extensions {
namespace {

constexpr u32 kPage = Memory::kPageBytes;
constexpr u32 kInstructionsSearched = 16;

using Deed = Call::Deed;

} // namespace

Checker::Checker(const InstructionSet& isa, const Code& code, Memory& memory)
    : traits_(isa.traits), code_(code), memory_(memory), expected_(memory.window_bytes()),
      is_touched_(memory.window_bytes() / kPage) {
    for (u32 page = 0; page < is_touched_.size(); ++page) {
        if (memory.is_written(window::address(page * kPage))) {
            touch(page * kPage, 1);
        }
    }
}

void Checker::touch(u32 offset, u32 size) {
    const u64 end = std::min<u64>((u64{offset} + size + kPage - 1) / kPage, is_touched_.size());
    for (u32 page = offset / kPage; page < end; ++page) {
        if (std::exchange(is_touched_[page], 1) == 0) {
            touched_.push_back(page);
        }
    }
}

void Checker::observe(const Batch& batch, bool /*measured*/) {
    for (const Access access : batch.data) {
        const u32 page = access.offset / kPage;
        if (page < is_touched_.size() && is_touched_[page] == 0 && access.is_store()) {
            touch(access.offset, 1);
        }
    }
}

void Checker::begin(Unit& unit, Cpu& cpu) {
    for (const u32 page : touched_) {
        const std::size_t start = std::size_t{page} * kPage;
        std::copy_n(memory_.base() + start, kPage, &expected_[start]);
        is_touched_[page] = 0;
    }
    touched_.clear();
    unit_ = &unit;
    at_entry_ = cpu;
    call_ = std::make_unique<extensions::Call>(cpu, traits_, memory_);
    extensions::Call& call = *call_;
    call.run(unit);
    call.undo();
    for (const Deed& deed : call.deeds) {
        if (deed.kind == Deed::Kind::Store) {
            std::memcpy(&expected_[window::offset(deed.address)], &deed.value, deed.bytes);
            touch(window::offset(deed.address), deed.bytes);
        }
    }
    cpu.r[traits_.return_address] = kReturn | (call.return_address() & 1);
}

void Checker::end(Cpu& cpu, u32 lowest_sp) {
    compare_results(cpu);
    for (const auto& [address, bytes] : unit_->wanted.ignored) {
        if (memory_.in_window(address, bytes)) {
            std::ranges::copy(memory_.view(address, bytes), &expected_[window::offset(address)]);
        }
    }
    compare_memory(lowest_sp, at_entry_.r[traits_.stack_pointer]);
    cpu.next = cpu.r[traits_.return_address] = call_->return_address();
    call_.reset();
}

void Checker::compare_results(const Cpu& cpu) const {
    const std::vector<u32>& results = call_->results;
    for (u32 word = 0; word < 2; ++word) {
        const u32 number = traits_.first_argument + word;
        const auto differ = [&](const std::string& given) {
            fail("it returns " + given + (word == 0 ? "" : " as the high word") +
                 ", and the function " + hex(cpu.r[number]));
        };
        if (word < results.size() && results[word] != cpu.r[number]) {
            differ(hex(results[word]));
        }
        if (word >= results.size() && at_entry_.r[number] != cpu.r[number] &&
            caller_reads(number)) {
            differ("nothing");
        }
    }
}

// A binary does not say whether a function has a result, but its caller's next instructions may.
bool Checker::caller_reads(u32 number) const {
    std::optional<Operation> op = code_.operation_at(call_->return_address());
    for (u32 searched = 0; op && searched < kInstructionsSearched; ++searched) {
        // Compilers read a dead register to keep the stack aligned, or to subtract it from itself.
        const bool may_be_dead = op->kind == Class::StoreMultiple ||
                                 op->reads == (RegisterSet{1} << number | set_of(kConditionFlags));
        if ((op->reads >> number & 1) != 0 && !may_be_dead) {
            return true;
        }
        if ((op->writes >> number & 1) != 0 || op->branches() || op->kind == Class::Trap) {
            break;
        }
        op = code_.operation_at(op->next);
    }
    return false;
}

void Checker::compare_memory(u32 dead_start, u32 dead_end) const {
    const auto compare = [&](u64 start, u64 end) {
        const u8* real = memory_.base();
        if (start >= end || std::memcmp(real + start, &expected_[start], end - start) == 0) {
            return;
        }
        const auto offset = static_cast<u32>(
            std::mismatch(real + start, real + end, &expected_[start]).first - real);
        const auto byte = [](u8 value) { return "0x" + hex(value).substr(8); };
        fail("it leaves " + byte(expected_[offset]) + " in the byte at " +
             hex(window::address(offset)) + ", and the function " + byte(real[offset]));
    };
    for (const u32 page : touched_) {
        const u64 start = u64{page} * kPage;
        compare(start, std::min<u64>(start + kPage, window::offset(dead_start)));
        compare(std::max<u64>(start, window::offset(dead_end)), start + kPage);
    }
}

void Checker::fail(const std::string& difference) const {
    u32 last = traits_.first_argument;
    for (const Deed& deed : call_->deeds) {
        last = deed.kind == Deed::Kind::Argument ? std::max(last, deed.address) : last;
    }
    std::string call = unit_->wanted.functions.at(call_->entry()) + "(";
    for (u32 number = traits_.first_argument; number <= last; ++number) {
        call += hex(at_entry_.r[number]) + (number < last ? ", " : ")");
    }
    throw Fault("the accelerator " + unit_->name() + " differs from its function in call " +
                    std::to_string(unit_->uses) + ", " + call + ": " + difference + " (" +
                    unit_->name() + ".check=0 accepts that); the call returns",
                call_->return_address() & ~1U);
}

} // namespace pkbench::extensions
