// An instruction prefetcher for returns. A callee often evicts its caller, so after each of the
// callee's misses this makes sure that the lines at the return address are present or on their way.
#include <vector>

#include <pkbench/plugin.hpp>

using pkbench::Address;

struct ReturnAddress : pkbench::Prefetcher {
    const unsigned depth = parameter("depth", 8, 1, 64);
    std::uint64_t& wrong = counter("wrong");
    std::uint64_t& uses = counter("uses"); // its energy goes by these, and not by every fetch
    std::vector<Address> stack = std::vector<Address>(depth); // a ring, so the oldest is lost
    unsigned top = 0;

    ReturnAddress() { storage(4 * depth); }

    void on_call(Address /*target*/, Address return_address) override {
        ++uses;
        top = (top + 1) % depth;
        stack[top] = return_address;
    }
    void on_return(Address target) override {
        ++uses;
        wrong += stack[top] != target ? 1 : 0;
        top = (top + depth - 1) % depth;
    }
    void on_miss(Address /*address*/) override {
        ++uses;
        for (unsigned line = 0; line < degree && stack[top] != 0; ++line) {
            prefetch(stack[top] + (line * line_bytes));
        }
    }
};
PKBENCH_PLUGIN(ReturnAddress);
