// The guest's operating system, as the simulation sees it. What goes wrong here is a Fault.
#pragma once

#include "isa/arm/instruction.hpp"
#include "os/linux.hpp"
#include "os/semihosting.hpp"

namespace pkbench::os {

// Some instructions that trap mark the region to measure.
enum class Marker : u8 { None, Start, Stop };

class Process {
public:
    // `launch` must outlive it.
    explicit Process(const Launch& launch);

    Memory& memory() { return system_.space.memory(); }
    [[nodiscard]] const arm::Cpu& initial_cpu() const { return initial_cpu_; }
    [[nodiscard]] Range stack() const { return stack_; }
    // False if the program has moved to a stack that we know nothing of.
    [[nodiscard]] bool is_on_stack(u32 sp) const { return stack_.start <= sp && sp <= stack_.end; }
    // How much of the heap has ever been in use, if that can be known.
    [[nodiscard]] std::optional<u32> peak_heap_bytes() const {
        return system_.space.peak_heap_bytes();
    }
    [[nodiscard]] u64 bytes_handled() const { return system_.space.bytes_handled(); }

    void check_memory_limit(u32 pc) const;
    // After every batch, with the instructions run so far, and before any trap that ends it.
    void advance(u64 instructions, arm::Cpu& /*cpu*/, bool /*traps*/) {
        instructions_ = instructions;
    }
    // Carries out an SVC or an undefined instruction. `cpu` is already past it.
    Marker trap(const arm::Instruction& in, arm::Cpu& cpu);
    [[nodiscard]] bool exited() const { return system_.exit_status.has_value(); }
    Output take_output();

private:
    void supervisor_call(const arm::Instruction& call, arm::Cpu& cpu);

    System system_;
    Linux linux_;
    Semihosting semihosting_;
    arm::Cpu initial_cpu_;
    Range stack_;
    u64 instructions_ = 0;
};

} // namespace pkbench::os
