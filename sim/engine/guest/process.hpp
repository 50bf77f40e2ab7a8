// The guest's operating system.
#pragma once

#include "arm/instruction.hpp"
#include "guest/launch.hpp"
#include "guest/memory.hpp"

namespace pkbench::guest {

class Process {
public:
    explicit Process(const Launch& launch);

    Memory& memory() { return memory_; }
    [[nodiscard]] const arm::Cpu& initial_cpu() const { return initial_cpu_; }
    [[nodiscard]] Range stack() const { return stack_; }
    // How much of the heap has ever been in use.
    [[nodiscard]] u32 peak_heap_bytes() const;

    void supervisor_call(const arm::Instruction& call, arm::Cpu& cpu);
    [[nodiscard]] bool exited() const { return exited_; }
    Output take_output();

private:
    struct Open {
        std::string* content;
        std::size_t position;
    };

    Memory memory_;
    arm::Cpu initial_cpu_;
    Range stack_;
    Range heap_;
    Files files_;
    Files inputs_;
    std::string standard_input_;
    std::map<u32, Open> open_;
    Output output_;
    bool exited_ = false;
};

} // namespace pkbench::guest
