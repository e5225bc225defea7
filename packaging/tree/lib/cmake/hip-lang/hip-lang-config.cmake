# What CMake's HIP language links into each of its targets.

include("${CMAKE_CURRENT_LIST_DIR}/../rosehip.cmake")
rosehip_import_hip(hip-lang)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
