// RAM with `ram.wait_states`, or `memory.wait_states` where it is the only memory. A port takes an
// address in the last cycle of the transfer before.
#pragma once

#include "memory/port_part.hpp"

namespace pkbench::timing {

class Ram final : public PortPart {
public:
    // With one port, fetches and data take turns.
    Ram(const Settings& machine, bool has_one_port)
        : cycles_(1 + static_cast<Cycle>(machine.number_or("ram.wait_states", 0) +
                                         machine.number_or("memory.wait_states", 0))),
          data_port_(has_one_port ? 0 : 1) {}

    Reply fetch(const Fetch& fetch) override { return serve(0, fetch.at); }
    Reply data(const Datum& /*datum*/, Cycle at) override { return serve(data_port_, at); }
    [[nodiscard]] u32 bus_of_fetch(u32 /*address*/) const override { return 0; }

    void move_origin(Cycle origin) override {
        for (Cycle& cycle : free_) {
            timing::move_origin(cycle, origin);
        }
    }
    std::span<std::byte> state() override { return plain_bytes(free_); }

private:
    Reply serve(u32 port, Cycle at) {
        const Cycle granted = std::max(at, free_[port]);
        free_[port] = granted + cycles_;
        return {granted, free_[port], port};
    }

    Cycle cycles_;
    u32 data_port_;
    std::array<Cycle, 2> free_{kLongAgo, kLongAgo};
};

} // namespace pkbench::timing
