// McFarling's gshare (DEC WRL TN-36, 1993). A branch's counter is chosen by its address and by the
// outcomes of the last few branches, so a pattern such as taken, not taken is learnt.
#include <vector>

#include <pkbench/plugin.hpp>

struct Gshare : pkbench::BranchPredictor {
    const unsigned history_bits = parameter("history", 8, 0, 20);
    const unsigned history_mask = (1U << history_bits) - 1;
    std::vector<unsigned char> table = std::vector<unsigned char>(counters);
    unsigned history = 0;

    Gshare() { storage((2 * counters + history_bits) / 8.0); }

    unsigned place(pkbench::Address pc) const { return ((pc >> 2) ^ history) % counters; }

    bool predict(pkbench::Address pc) const override { return table[place(pc)] >= 2; }
    void update(pkbench::Address pc, bool taken) override {
        unsigned char& count = table[place(pc)];
        count += taken ? count < 3 : -(count > 0);
        history = (history << 1 | taken) & history_mask;
    }
};
PKBENCH_PLUGIN(Gshare);
