#include "bindings/hosted.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/launch.hpp"
#include "simulation/hosted_process.hpp"

namespace nb = nanobind;

namespace pkbench::bindings {

void add_hosted_process(nb::module_& module) {
    using Self = HostedProcess;
    nb::class_<Self>(module, "HostedProcess")
        .def("__init__",
             [](Self* self, nb::handle image, nb::handle job, const std::string& instruction_set) {
                 new (self) Self(launch_from(image, job), instruction_set);
             })
        .def_prop_ro("pc", [](const Self& self) { return self.cpu().next; })
        .def_prop_ro("exited", &Self::exited)
        .def("register", [](const Self& self, u32 number) { return self.cpu().r.at(number); })
        .def("page",
             [](Self& self, u32 address, bool writes) {
                 return reinterpret_cast<std::uintptr_t>(self.page(address, writes));
             })
        .def("call", [](Self& self, u32 pc, const std::vector<u32>& registers,
                        u64 instructions) { self.call(pc, registers, instructions); })
        .def("take_output", [](Self& self) { return to_python(self.take_output()); });
}

} // namespace pkbench::bindings
