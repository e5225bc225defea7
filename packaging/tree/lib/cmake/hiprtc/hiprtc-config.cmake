# find_package(hiprtc), for projects that link it. Its calls compile nothing.

include("${CMAKE_CURRENT_LIST_DIR}/../rosehip.cmake")
rosehip_import_library(hiprtc::hiprtc libhiprtc.so.7)
