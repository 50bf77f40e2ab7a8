# Writes OUTPUT, a header with a hash of the engine's sources. Stored runs are reused only while it
# stays the same, so no change to the engine can leave an old number looking current.
file(GLOB_RECURSE sources RELATIVE "${ROOT}" "${ROOT}/*.cpp" "${ROOT}/*.hpp")
list(FILTER sources EXCLUDE REGEX "^fuzz/")
list(SORT sources)
foreach(source IN LISTS sources)
  file(SHA256 "${ROOT}/${source}" hash)
  string(APPEND hashes "${hash}")
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING "${hash}" 0 12 hash)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT
  "#pragma once\nnamespace pkbench {\nconstexpr const char* kSourceHash = \"${hash}\";\n}\n")
