// Python's view of the guest: pkbench.elf.Image and pkbench.job.Job in, its output back.
#pragma once

#include <nanobind/nanobind.h>

#include "guest/launch.hpp"

namespace pkbench::bindings {

guest::Launch launch_from(nanobind::handle image, nanobind::handle job);
// The fields of pkbench.job.Output.
nanobind::dict to_python(const guest::Output& output);

} // namespace pkbench::bindings
