// Python's view of the guest: pkbench.elf.Image and pkbench.job.Job in, its output back.
#pragma once

#include <nanobind/nanobind.h>

#include "os/launch.hpp"

namespace pkbench::bindings {

os::Launch launch_from(nanobind::handle image, nanobind::handle job);
// The fields of pkbench.job.Output, with `remarks` and `superseded_resets`.
nanobind::dict to_python(const os::Output& output);

} // namespace pkbench::bindings
