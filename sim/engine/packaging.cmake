# A wheel carries the workloads, parameters, configurations and plug-in header as pkbench/data,
# laid out as in a checkout.
# An editable install reads the checkout itself, so that an edit takes effect at once.
if(SKBUILD_STATE STREQUAL "wheel")
  foreach(folder benchmarks params sim/configs sim/engine/include sim/rtl)
    install(
      DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/../../${folder}/"
      DESTINATION "pkbench/data/${folder}"
      USE_SOURCE_PERMISSIONS
      PATTERN "__pycache__" EXCLUDE
      # These are links to the studies' experiments, which the wheel has in pkbench_analysis.
      PATTERN "experiments" EXCLUDE
    )
  endforeach()
  # The report's methods paragraph quotes the validation.
  set(reference "${CMAKE_CURRENT_LIST_DIR}/../../results/reference")
  install(FILES "${reference}/gem5.csv" DESTINATION pkbench/data/results/reference)
  install(
    FILES "${reference}/gem5/gem5-agreement-summary.csv"
    DESTINATION pkbench/data/results/reference/gem5
  )
  install(
    FILES "${reference}/silicon/silicon.csv" "${reference}/silicon/silicon-left-out.csv"
    DESTINATION pkbench/data/results/reference/silicon
    OPTIONAL
  )
  install(FILES "${reference}/rtl/rtl.csv" DESTINATION pkbench/data/results/reference/rtl OPTIONAL)
endif()
