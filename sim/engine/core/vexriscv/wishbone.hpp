// The core's two Wishbone masters, which take turns at one memory. Fetching goes first in a tie.
#pragma once

#include <array>

#include "trace/ports.hpp"

namespace pkbench::timing::vexriscv {

// A transfer is given by its length: the cycles from the start of its turn to its last ACK.
class Wishbone {
public:
    // The data side has two registers, for the transfer that is on offer and for one more.
    [[nodiscard]] bool data_is_full() const { return data_[1] != 0; }
    // A cache is busy with a fill until it has written the last word, in the cycle after its ACK.
    [[nodiscard]] bool fills_code() const { return code_ != 0 || written_ == Master::Code; }
    [[nodiscard]] bool fills_data() const { return before_fill_ != 0 || written_ == Master::Data; }

    // The cycles for which a transfer of this length holds the bus.
    static Cycle turn_of(u32 cycles) { return cycles == 0 ? 0 : static_cast<Cycle>(cycles) + 1; }
    // How long the bus needs for all that it has been given.
    [[nodiscard]] Cycle backlog() const {
        return turn_of(code_) + turn_of(data_[0]) + turn_of(data_[1]) -
               (owner_ != Master::None ? 1 : 0);
    }

    // What is asked for after a cycle's `advance` is offered from the next cycle.
    void fill_code(u32 cycles) { code_ = cycles; }
    void store(u32 cycles) { data_[data_[0] == 0 ? 0 : 1] = cycles; }
    void fill_data(u32 cycles) {
        before_fill_ = data_[0] == 0 ? 1 : 2;
        store(cycles);
    }

    void advance() {
        written_ = Master::None;
        if (owner_ == Master::None) {
            owner_ = code_ != 0 ? Master::Code : (data_[0] != 0 ? Master::Data : Master::None);
        } else if (owner_ == Master::Code && --code_ == 0) {
            written_ = std::exchange(owner_, Master::None);
        } else if (owner_ == Master::Data && --data_[0] == 0) {
            owner_ = Master::None;
            data_ = {data_[1], 0};
            written_ = before_fill_ == 1 ? Master::Data : Master::None;
            before_fill_ -= before_fill_ != 0 ? 1 : 0;
        }
    }

private:
    enum class Master : u8 { None, Code, Data };

    // What is left of each transfer, or 0 if there is none.
    u32 code_ = 0;
    std::array<u32, 2> data_{};
    u16 before_fill_ = 0; // the data transfers that must end for a fill to, itself among them
    Master owner_ = Master::None;
    Master written_ = Master::None; // the cache whose fill had its last ACK in the cycle before
};

} // namespace pkbench::timing::vexriscv
