/* Fields as AMCL's byte strings. */
#pragma once

#include "amcl.h"
#include "fields.h"

/* Declares an empty octet `name` with room for `size` bytes. */
#define OCTET(name, size)                                                                          \
    static char name##_bytes[size];                                                                \
    static octet name = {0, size, name##_bytes}

static inline void read_octet(octet* field) {
    field->len = (int)read_up_to(field->val, (size_t)field->max);
}

static inline void write_octet(const octet* field) { write_field(field->val, (size_t)field->len); }
