// The Python module pkbench._engine. _engine.pyi gives its types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "base/fault.hpp"
#include "bindings/launch.hpp"
#include "bindings/profile.hpp"
#include "simulation/simulation.hpp"
#include "source_hash.hpp"

namespace nb = nanobind;

namespace pkbench::bindings {
namespace {

// From a pkbench.machine.Machine.
timing::MachineConfig machine_from(nb::handle machine) {
    const auto value = [&](const char* section, const char* key) {
        return nb::cast<u32>(machine.attr(section).attr(key));
    };
    const auto geometry = [&](const char* side) {
        const nb::object cache = machine.attr("caches")[side];
        return timing::Geometry{nb::cast<u32>(cache.attr("sets")),
                                nb::cast<u32>(cache.attr("ways"))};
    };
    using timing::Replacement;
    const std::map<std::string, Replacement> policies{
        {"fifo", Replacement::Fifo}, {"lru", Replacement::Lru}, {"random", Replacement::Random}};
    return {.core = {.fetch_ahead = value("core", "fetch_ahead"),
                     .load_use_cycles = value("pipeline", "load_use_cycles"),
                     .multiply_cycles = value("pipeline", "multiply_cycles"),
                     .mispredict_cycles = value("pipeline", "mispredict_cycles"),
                     .counters = value("predictor", "counters"),
                     .btb_entries = value("predictor", "btb_entries"),
                     .btb_ways = value("predictor", "btb_ways"),
                     .tlb_entries = value("tlb", "entries"),
                     .page_bytes = value("tlb", "page_bytes"),
                     .tlb_miss_cycles = value("tlb", "miss_cycles")},
            .style = {.line_bytes = value("l1", "line_bytes"),
                      .replacement = policies.at(
                          nb::cast<std::string>(machine.attr("l1").attr("replacement"))),
                      .random_seed = value("l1", "random_seed")},
            .icache = geometry("icache"),
            .dcache = geometry("dcache"),
            .miss_penalty_cycles = nb::cast<u32>(machine.attr("miss_penalty_cycles"))};
}

nb::dict dict_from(const timing::Counters& counters) {
    nb::dict fields;
    for (const auto& [name, field] : timing::kCounterFields) {
        fields[name] = counters.*field;
    }
    return fields;
}

// Lets Ctrl-C, and other Python threads, in.
void poll_python() {
    const nb::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
    }
}

nb::dict run(nb::handle image, nb::handle job, std::optional<std::pair<u32, u32>> markers,
             bool profile) {
    Request request;
    request.profile = profile;
    request.launch = launch_from(image, job);
    for (const nb::handle machine : job.attr("machines")) {
        request.machines.push_back(machine_from(machine));
    }
    if (request.machines.empty()) {
        throw nb::value_error("a job needs a machine");
    }
    if (markers) {
        request.region = {markers->first, markers->second};
    }
    request.max_instructions = nb::cast<u64>(job.attr("limits").attr("instructions"));

    const Result result = [&] {
        const nb::gil_scoped_release unlock;
        return simulate(request, poll_python);
    }();

    nb::list counters;
    for (const timing::Counters& each : result.counters) {
        counters.append(dict_from(each));
    }
    nb::dict fields;
    fields["output"] = to_python(result.output);
    fields["counters"] = counters;
    fields["peak_stack_bytes"] = result.peak_stack_bytes;
    fields["peak_heap_bytes"] = result.peak_heap_bytes;
    fields["regions"] = result.regions;
    fields["ended_in_region"] = result.ended_in_region;
    if (result.profile) {
        fields["profile"] = to_python(*result.profile);
    }
    return fields;
}

// Raises the Python exception `type` with the cause and the address as its arguments.
void translate_fault(const std::exception_ptr& thrown, void* type) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Fault& fault) {
        PyErr_SetObject(static_cast<PyObject*>(type), nb::make_tuple(fault.what(), fault.pc).ptr());
    }
}

} // namespace
} // namespace pkbench::bindings

NB_MODULE(_engine, module) {
    PyObject* fault = PyErr_NewException("pkbench._engine.Fault", nullptr, nullptr);
    module.attr("Fault") = nb::handle(fault);
    nb::register_exception_translator(pkbench::bindings::translate_fault, fault);
    module.attr("SOURCE_HASH") = pkbench::kSourceHash;
    module.def("run", pkbench::bindings::run, nb::arg("image"), nb::arg("job"),
               nb::arg("markers").none(), nb::arg("profile") = false);
}
