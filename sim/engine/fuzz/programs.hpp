// Random programs that mostly keep running: wholly random words would fault within a few.
#pragma once

#include "fuzz/dice.hpp"
#include "os/launch.hpp"

namespace pkbench::fuzz {

constexpr u32 kCode = 0x10000;

// `markers` gets the addresses of some of its instructions.
os::Launch random_program(Dice& dice, std::vector<u32>& markers);

} // namespace pkbench::fuzz
