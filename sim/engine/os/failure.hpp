// What the guest's operating system cannot or will not do. `blaming` turns it into a Fault.
#pragma once

#include <stdexcept>
#include <string>

#include "base/fault.hpp"

namespace pkbench::os {

class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Calls `act`, and puts any failure down to the instruction at `address`.
auto blaming(u32 address, auto act) try { return act(); } catch (const Failure& failure) {
    throw Fault(failure.what(), address & ~1U);
}

// As the command line takes it.
inline std::string size_text(u64 bytes) {
    if (bytes != 0 && bytes % (1 << 20) == 0) {
        return std::to_string(bytes >> 20) + "MB";
    }
    return bytes % 1024 == 0 ? std::to_string(bytes >> 10) + "KB" : std::to_string(bytes) + "B";
}

// An error that the guest is told of, and may handle, is one of Linux's numbers, negated.
constexpr i32 kNotPermitted = -1;
constexpr i32 kNoSuchFile = -2;
constexpr i32 kNoSuchProcess = -3;
constexpr i32 kInterrupted = -4;
constexpr i32 kBadDescriptor = -9;
constexpr i32 kNoChild = -10;
constexpr i32 kTryAgain = -11;
constexpr i32 kNoMemory = -12;
constexpr i32 kDenied = -13;
constexpr i32 kExists = -17;
constexpr i32 kNotAFolder = -20;
constexpr i32 kIsAFolder = -21;
constexpr i32 kInvalid = -22;
constexpr i32 kNotATerminal = -25;
constexpr i32 kCannotSeek = -29;
constexpr i32 kOutOfRange = -34;
constexpr i32 kNameTooLong = -36;
constexpr i32 kNotImplemented = -38;
constexpr i32 kNotEmpty = -39;
constexpr i32 kNotSupported = -95;

} // namespace pkbench::os
