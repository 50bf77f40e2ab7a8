# A wheel carries the workloads, parameters, configurations and plug-in header as pkbench/data,
# laid out as in a checkout.
# An editable install reads the checkout itself, so that an edit takes effect at once.
if(SKBUILD_STATE STREQUAL "wheel")
  foreach(folder benchmarks params sim/configs sim/engine/include)
    install(
      DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/../../${folder}/"
      DESTINATION "pkbench/data/${folder}"
      USE_SOURCE_PERMISSIONS
      PATTERN "__pycache__" EXCLUDE
    )
  endforeach()
endif()
