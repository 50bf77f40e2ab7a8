// Random Thumb-2 firmware that mostly keeps running, for a Cortex-M3 or M4.
#pragma once

#include "fuzz/dice.hpp"
#include "simulation/simulation.hpp"

namespace pkbench::fuzz {

// Sets the request's program, instruction set and stack pointer.
void put_random_firmware(Dice& dice, Request& request);

} // namespace pkbench::fuzz
