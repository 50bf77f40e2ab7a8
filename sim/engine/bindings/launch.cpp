#include "bindings/launch.hpp"

namespace nb = nanobind;

namespace pkbench::bindings {
namespace {

std::string string_from(nb::handle bytes) {
    const auto view = nb::cast<nb::bytes>(bytes);
    return {view.c_str(), view.size()};
}

nb::bytes bytes_from(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// Arguments and file names need not be UTF-8.
std::string name_from(nb::handle text) {
    return string_from(text.attr("encode")("utf-8", "surrogateescape"));
}

nb::object text_from(const std::string& name) {
    return bytes_from(name).attr("decode")("utf-8", "surrogateescape");
}

os::Range range_from(nb::handle range) {
    return {nb::cast<u32>(range.attr("start")), nb::cast<u32>(range.attr("stop"))};
}

} // namespace

os::Launch launch_from(nb::handle image, nb::handle job) {
    os::Launch launch;
    for (const nb::handle segment : image.attr("segments")) {
        launch.segments.push_back(
            {nb::cast<u32>(segment.attr("address")), nb::cast<u32>(segment.attr("size")),
             string_from(segment.attr("data")), nb::cast<u8>(segment.attr("permissions"))});
    }
    launch.entry = nb::cast<u32>(image.attr("entry"));
    launch.program_headers = range_from(image.attr("program_headers"));
    launch.stack = range_from(image.attr("stack"));
    launch.heap = range_from(image.attr("heap"));

    const nb::object program = job.attr("program");
    for (const nb::handle argument : program.attr("argv")) {
        launch.argv.push_back(name_from(argument));
    }
    for (const nb::handle name : program.attr("files")) {
        launch.files[name_from(name)] = string_from(program.attr("files")[name]);
    }
    launch.standard_input = string_from(program.attr("stdin"));
    launch.max_memory_bytes = nb::cast<u64>(job.attr("limits").attr("memory_bytes"));
    launch.max_output_bytes = nb::cast<u64>(job.attr("limits").attr("output_bytes"));
    return launch;
}

nb::dict to_python(const os::Output& output) {
    nb::dict files;
    for (const auto& [name, content] : output.files) {
        files[text_from(name)] = bytes_from(content);
    }
    nb::dict fields;
    fields["exit_status"] = output.exit_status;
    fields["stdout"] = bytes_from(output.standard_output);
    fields["stderr"] = bytes_from(output.standard_error);
    fields["files"] = files;
    return fields;
}

} // namespace pkbench::bindings
