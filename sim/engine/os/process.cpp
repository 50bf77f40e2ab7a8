#include "os/process.hpp"

#include "base/fault.hpp"
#include "os/failure.hpp"
#include "os/start_up.hpp"

namespace pkbench::os {

Process::Process(const Launch& launch) try
    : system_(launch), stack_(launch.stack.empty() ? system_.space.loader_stack() : launch.stack) {
    map_user_helpers(memory());
    initial_cpu_.r[arm::kSp] = push_arguments(system_);
    initial_cpu_.next = launch.entry;
} catch (const Failure& failure) {
    throw Fault(failure.what(), launch.entry & ~1U);
}

void Process::check_memory_limit(u32 pc) const try {
    system_.space.check_limit();
} catch (const Failure& failure) {
    throw Fault(failure.what(), pc);
}

// A signal waits while a user helper runs, since those must be atomic.
void Process::advance(u64 instructions, arm::Cpu& cpu, bool traps) try {
    system_.clock.set_instructions(instructions);
    system_.tree.set_instructions(instructions);
    if (!traps && cpu.next < kUserHelpers) {
        signals_.deliver(cpu);
    }
} catch (const Failure& failure) {
    throw Fault(failure.what(), cpu.next & ~1U);
}

Marker Process::trap(const arm::Instruction& in, arm::Cpu& cpu) try {
    if (in.kind == arm::Kind::Undefined) {
        return undefined(in, cpu);
    }
    supervisor_call(in, cpu);
    return exited() ? m5ops_.end_program() : Marker::None;
} catch (const Failure& failure) {
    throw Fault(failure.what(), in.address);
}

Marker Process::undefined(const arm::Instruction& in, arm::Cpu& cpu) {
    if (!in.thumb && M5Ops::is_one(in.encoding)) {
        return m5ops_.call(system_, in.encoding, cpu);
    }
    cpu.next = in.address | (in.thumb ? 1 : 0);
    if (!signals_.catch_undefined(cpu)) {
        throw Failure("undefined instruction " + hex(in.encoding));
    }
    return Marker::None;
}

void Process::supervisor_call(const arm::Instruction& call, arm::Cpu& cpu) {
    auto& r = cpu.r;
    if (call.immediate == 0) {
        linux_call(system_, signals_, cpu);
    } else if (call.immediate == (call.thumb ? Semihosting::kThumbCall : Semihosting::kArmCall)) {
        r[0] = semihosting_.call(system_, r[0], r[1]);
    } else {
        throw Failure("unsupported call svc " + hex(call.immediate) +
                      ", which is neither Linux EABI nor semihosting");
    }
}

Output Process::take_output() {
    Output output = system_.tree.take_output();
    m5ops_.add_to(output);
    output.exit_status = system_.exit_status.value_or(0);
    output.heap_was_full = system_.heap_was_full;
    return output;
}

} // namespace pkbench::os
