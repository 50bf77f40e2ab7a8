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

Marker Process::trap(const arm::Instruction& in, arm::Cpu& cpu) {
    if (in.kind == arm::Kind::Undefined) {
        throw Fault("undefined instruction " + hex(in.encoding), in.address);
    }
    supervisor_call(in, cpu);
    return Marker::None;
}

void Process::supervisor_call(const arm::Instruction& call, arm::Cpu& cpu) try {
    auto& r = cpu.r;
    if (call.immediate == 0) {
        r[0] = linux_.call(system_, r[7], {r[0], r[1], r[2], r[3], r[4], r[5]});
    } else if (call.immediate == (call.thumb ? Semihosting::kThumbCall : Semihosting::kArmCall)) {
        r[0] = semihosting_.call(system_, r[0], r[1]);
    } else {
        throw Failure("unsupported call svc " + hex(call.immediate) +
                      ", which is neither Linux EABI nor semihosting");
    }
} catch (const Failure& failure) {
    throw Fault(failure.what(), call.address);
}

Output Process::take_output() {
    Output output = system_.files.take_output();
    output.exit_status = system_.exit_status.value_or(0);
    return output;
}

} // namespace pkbench::os
