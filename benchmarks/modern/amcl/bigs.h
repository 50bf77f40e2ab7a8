/* Fields as big-endian integers of the chosen curve's size. */
#pragma once

#include "chosen_curve.h"
#include "fields.h"

static inline void read_big(Big value) {
    char bytes[CURVE_BYTES];
    read_field(bytes, sizeof bytes);
    BIG(fromBytes)(value, bytes);
}

static inline void write_big(Big value) {
    char bytes[CURVE_BYTES];
    BIG(toBytes)(bytes, value);
    write_field(bytes, sizeof bytes);
}
