// Static re-reference interval prediction (Jaleel and others, ISCA 2010). A new line is expected
// to be used again late, and a line that hits soon, so a scan does not flush the working set.
#include <vector>

#include <pkbench/plugin.hpp>

struct Srrip : pkbench::Replacement {
    const unsigned bits = parameter("bits", 2, 1, 8);
    const unsigned distant = (1U << bits) - 1;
    std::uint64_t& agings = counter("agings");
    std::vector<unsigned> intervals = std::vector<unsigned>(std::size_t{sets} * ways);

    Srrip() { storage(sets * ways * bits / 8.0); }

    unsigned& interval(unsigned set, unsigned way) { return intervals[(set * ways) + way]; }

    void on_fill(unsigned set, unsigned way) override { interval(set, way) = distant - 1; }
    void on_hit(unsigned set, unsigned way) override { interval(set, way) = 0; }

    unsigned victim(unsigned set) override {
        for (;; ++agings) {
            for (unsigned way = 0; way < ways; ++way) {
                if (interval(set, way) == distant) {
                    return way;
                }
            }
            for (unsigned way = 0; way < ways; ++way) {
                ++interval(set, way);
            }
        }
    }
};
PKBENCH_PLUGIN(Srrip);
