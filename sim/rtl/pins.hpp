// What passes between the harness and a verilated core in each cycle. top.sv has the same names.
#pragma once

#include <cstdint>

namespace pkbench::rtl {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

struct Request {
    bool valid = false;
    bool writes = false;
    bool continues = false; // a Wishbone burst has another word after this one
    u8 lanes = 0;           // a bit for each byte of the word
    u32 address = 0;
    u32 word = 0;
};

struct Response {
    bool ready = false; // a request in this cycle is granted
    bool valid = false;
    u32 word = 0;
};

struct Inputs {
    bool reset = false;
    Response fetch;
    Response data;
};

struct Outputs {
    Request fetch;
    Request data;
    bool restarts = false;
    bool retires = false;
    u32 retired_pc = 0;
    u32 retired_age = 0;
};

// What model.cpp exports, as `pkbench_model`.
struct Model {
    void* (*make)();
    void (*destroy)(void* core);
    // Starts the next cycle with these inputs, and gives what the core drives during it.
    void (*cycle)(void* core, const Inputs& inputs, Outputs& outputs);
};

} // namespace pkbench::rtl
