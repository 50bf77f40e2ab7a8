#include "os/linux/linux.hpp"

#include "os/failure.hpp"
#include "os/linux/numbers.hpp"

namespace pkbench::os {
namespace {

i64 answer(System& system, Signals& signals, u32 number, const Arguments& arguments) {
    for (const auto group : {file_call, path_call, status_call, memory_call, process_call}) {
        if (const Answer answer = group(system, number, arguments)) {
            return *answer;
        }
    }
    for (const auto group : {time_call, wait_call, signal_call}) {
        if (const Answer answer = group(system, signals, number, arguments)) {
            return *answer;
        }
    }
    const std::string name(name_of_call(number));
    throw Failure("unsupported system call " + std::to_string(number) +
                  (name.empty() ? "" : " (" + name + ")"));
}

} // namespace

void linux_call(System& system, Signals& signals, arm::Cpu& cpu) {
    auto& r = cpu.r;
    if (r[7] == "sigreturn"_call || r[7] == "rt_sigreturn"_call) {
        signals.leave_handler(cpu, r[7] == "rt_sigreturn"_call);
    } else if (r[7] == "sigaltstack"_call) {
        r[0] = signals.set_stack(r[0], r[1], r[arm::kSp]);
    } else {
        r[0] =
            static_cast<u32>(answer(system, signals, r[7], {r[0], r[1], r[2], r[3], r[4], r[5]}));
    }
    signals.deliver(cpu);
}

} // namespace pkbench::os
