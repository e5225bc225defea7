# find_package(hsa-runtime64).

include("${CMAKE_CURRENT_LIST_DIR}/../rosehip.cmake")
rosehip_import_library(hsa-runtime64::hsa-runtime64 libhsa-runtime64.so.1)
