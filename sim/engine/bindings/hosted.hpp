// The Python class HostedProcess.
#pragma once

#include <nanobind/nanobind.h>

namespace pkbench::bindings {

void add_hosted_process(nanobind::module_& module);

} // namespace pkbench::bindings
