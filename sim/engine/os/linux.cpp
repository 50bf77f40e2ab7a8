#include "os/linux.hpp"

#include "os/failure.hpp"
#include "os/linux_numbers.hpp"

namespace pkbench::os {

u32 Linux::call(System& system, u32 number, const Arguments& arguments) {
    for (const auto group : {file_call, memory_call, time_call}) {
        if (const Answer answer = group(system, number, arguments)) {
            return static_cast<u32>(*answer);
        }
    }
    if (const Answer answer = process_call(system, signals_, number, arguments)) {
        return static_cast<u32>(*answer);
    }
    const std::string name(name_of_call(number));
    throw Failure("unsupported system call " + std::to_string(number) +
                  (name.empty() ? "" : " (" + name + ")"));
}

} // namespace pkbench::os
