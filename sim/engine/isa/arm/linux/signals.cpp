// Entering and leaving a signal's handler. The frame is Linux's, since a handler may read it, and
// may change where the program goes on.
#include "isa/arm/linux/linux.hpp"
#include "isa/arm/linux/numbers.hpp"
#include "isa/arm/semantics/system.hpp"

namespace pkbench::arm {
namespace {

using Delivery = os::Signals::Delivery;
constexpr u32 kInformationBytes = sizeof(*Delivery::information);

// ucontext_t, then the code that returns from a handler with no restorer of its own.
struct Frame {
    std::array<u32, 2> flags_and_link;
    std::array<u32, 3> stack;
    std::array<u32, 3> trap;
    std::array<u32, 16> registers;
    u32 status;
    u32 fault_address;
    u64 mask;
    std::array<u32, 158> unused;
    std::array<u32, 2> return_code;
};
static_assert(sizeof(Frame) == 752);

u32 aligned(u32 address) { return address & (bit(address, 0) ? ~0U : ~3U); }

// Tells any witness where in the frame each register lies.
void tell(os::Process& process, void (os::Witness::*moved)(u32, u32), u32 frame_at) {
    if (os::Witness* witness = process.system().space.witness) {
        for (u32 reg = 0; reg < kPc; ++reg) {
            (witness->*moved)(reg, frame_at + offsetof(Frame, registers) + (sizeof(u32) * reg));
        }
        (witness->*moved)(os::Witness::kTheFlags, frame_at + offsetof(Frame, status));
        (witness->*moved)(kQ, frame_at + offsetof(Frame, status));
    }
}

void enter_handler(os::Process& process, Cpu& cpu, const Delivery& due) {
    os::AddressSpace& space = process.system().space;
    const u32 frame_at = (due.top - sizeof(Frame)) & ~7U;
    Frame frame{};
    frame.stack = {due.stack.start, due.stack.flags, due.stack.size};
    std::copy_n(cpu.r.begin(), kPc, frame.registers.begin());
    frame.registers[kPc] = cpu.next & ~1U;
    frame.status = nzcvq(Numbers{cpu, nullptr}) | (cpu.next & 1) << 5 | kUserMode;
    frame.mask = due.mask;
    const u32 call = due.information ? "rt_sigreturn"_number : "sigreturn"_number;
    frame.return_code = {0xe3a07000 | call, 0xef000000}; // mov r7, #call; svc 0
    space.store(frame_at, frame);
    tell(process, &os::Witness::saved, frame_at);

    cpu.r[0] = due.signal;
    cpu.r[kSp] = frame_at;
    if (due.information) {
        cpu.r[1] = cpu.r[kSp] -= kInformationBytes;
        cpu.r[2] = frame_at;
        space.store(cpu.r[1], *due.information);
    }
    cpu.r[kLr] = due.restorer.value_or(frame_at + offsetof(Frame, return_code));
    cpu.next = aligned(due.handler);
    cpu.mode = 0;
    set_nzcvq(Numbers{cpu, nullptr}, 0U);
    if (space.witness != nullptr) {
        for (const u32 reg : {0U, 1U, 2U, u32{kLr}}) {
            space.witness->replaced(reg);
        }
    }
}

} // namespace

void deliver_signals(os::Process& process, Cpu& cpu) {
    while (const std::optional<Delivery> due = process.signals().take_due(cpu.r[kSp])) {
        enter_handler(process, cpu, *due);
    }
}

bool catch_undefined(os::Process& process, Cpu& cpu) {
    const std::optional<Delivery> due =
        process.signals().take_undefined(cpu.next & ~1U, cpu.r[kSp]);
    if (due) {
        enter_handler(process, cpu, *due);
    }
    return due.has_value();
}

void leave_handler(os::Process& process, Cpu& cpu, bool has_information) {
    const u32 frame_at = cpu.r[kSp] + (has_information ? kInformationBytes : 0);
    const auto frame = process.system().space.load<Frame>(frame_at);
    std::copy_n(frame.registers.begin(), kPc, cpu.r.begin());
    cpu.next = aligned((frame.registers[kPc] & ~1U) | bits(frame.status, 5, 5));
    cpu.mode = 0;
    set_nzcvq(Numbers{cpu, nullptr}, frame.status);
    process.signals().block(frame.mask);
    tell(process, &os::Witness::restored, frame_at);
}

} // namespace pkbench::arm
