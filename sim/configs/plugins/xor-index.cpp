// The set is the usual index bits, exclusive-ored with the bits above them. Lines that lie a power
// of two apart then fall in different sets (González and others, ICS 1997).
#include <pkbench/plugin.hpp>

struct XorIndex : pkbench::IndexFunction {
    XorIndex() { storage(0); }

    unsigned set_of(pkbench::Address address) const override {
        const unsigned line = address / line_bytes;
        return (line ^ (line / sets)) % sets;
    }
};
PKBENCH_PLUGIN(XorIndex);
