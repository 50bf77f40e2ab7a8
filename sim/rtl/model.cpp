// Makes a library of a verilated core. It holds no setting, so a core is built only once.
#include "Vtop.h"
#include "pins.hpp"

namespace pkbench::rtl {
namespace {

struct OneThread : VerilatedContext {
    OneThread() { threads(1); }
};

struct Core {
    OneThread context;
    Vtop top{&context};
};

void cycle(void* core, const Inputs& in, Outputs& out) {
    Vtop& top = static_cast<Core*>(core)->top;
    top.next_reset = in.reset;
    top.next_fetch_ready = in.fetch.ready;
    top.next_fetch_valid = in.fetch.valid;
    top.next_fetch_word = in.fetch.word;
    top.next_data_ready = in.data.ready;
    top.next_data_valid = in.data.valid;
    top.next_data_word = in.data.word;
    top.clock = 0;
    top.eval();
    top.clock = 1;
    top.eval();
    out.fetch = {top.fetch_asks != 0, false, top.fetch_continues != 0, 0xf, top.fetch_address, 0};
    out.data = {top.data_asks != 0, top.data_writes != 0, top.data_continues != 0,
                top.data_lanes,     top.data_address,     top.data_written};
    out.restarts = top.restarts != 0;
    out.retires = top.retires != 0;
    out.retired_pc = top.retired_pc;
    out.retired_age = top.retired_age;
}

} // namespace

extern "C" [[gnu::visibility("default")]] const Model pkbench_model{
    []() -> void* { return new Core; }, [](void* core) { delete static_cast<Core*>(core); }, cycle};

} // namespace pkbench::rtl
