// Python's view of a profile. _engine.pyi gives its types.
#pragma once

#include <nanobind/nanobind.h>

#include "observers/profiler/profile.hpp"

namespace pkbench::bindings {

nanobind::dict to_python(const profile::Profile& profile);

} // namespace pkbench::bindings
