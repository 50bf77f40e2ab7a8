// A front end that runs further ahead than XScale's. There a miss matters to what is fetched next,
// and to when: docs/timing.md gives the rules. Only the plain memory model follows them.
#pragma once

#include <algorithm>

#include "base/integers.hpp"

namespace pkbench::timing {

// What a miss must know of one of a batch's fetches.
struct RunAhead {
    u32 flushes = 0;        // how many came before it
    u32 lead = 0;           // the cycles by which it could be late, and delay no instruction
    u32 path_end = 0;       // on a wrong path, the place of the first fetch after that path; else 0
    bool ends_path = false; // the next fetch is the first after a flush
};

// How much of each I-miss passes while the core works through what was fetched before it.
class HiddenCycles {
public:
    // A miss uses up the lead, which the fetches after it then lack until the next flush.
    u32 of_miss(const RunAhead& fetch) {
        const u32 used = fetch.flushes == flushes_ ? used_ : 0;
        flushes_ = fetch.flushes;
        used_ = std::max(used, fetch.lead);
        return used_ - used;
    }

private:
    u32 flushes_ = 0;
    u32 used_ = 0;
};

} // namespace pkbench::timing
