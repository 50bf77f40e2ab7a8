// A program to run, and what it leaves behind. The engine never parses ELF.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/integers.hpp"

namespace pkbench::os {

using Files = std::map<std::string, std::string>;

struct Segment {
    u32 address = 0;
    u32 size = 0; // in memory; zeros follow the bytes
    std::string bytes;
    u8 permissions = 0; // Memory's
};

struct Range {
    u32 start = 0;
    u32 end = 0;

    [[nodiscard]] u32 size() const { return end - start; }
    [[nodiscard]] bool empty() const { return end <= start; }
};

struct Launch {
    std::vector<Segment> segments;
    u32 entry = 0;
    Range program_headers; // where they are loaded, if they are
    // A program built with our runtime has these inside its image. For others they are empty.
    Range stack;
    Range heap;

    std::vector<std::string> argv;
    Files files;
    std::string standard_input;

    u64 max_memory_bytes = 0;
    u64 max_output_bytes = 0;
};

struct Output {
    int exit_status = 0;
    std::string standard_output;
    std::string standard_error;
    Files files; // those created or changed
};

} // namespace pkbench::os
