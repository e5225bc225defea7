# A project as people write them for ROCm, in each of the usual styles.
cmake_minimum_required(VERSION 3.21)

if(STYLE STREQUAL "language")
    project(sample CXX HIP)
    set_source_files_properties(square.cpp PROPERTIES LANGUAGE HIP)
    add_executable(sample main.cpp square.cpp)
    find_package(hip REQUIRED)
    target_link_libraries(sample PRIVATE hip::host)
    return()
endif()

project(sample C CXX)
find_package(hip 6.0 REQUIRED)
find_package(hiprtc REQUIRED)
find_package(hsa-runtime64 1.0 REQUIRED)

add_library(kernels STATIC square.cpp)
target_link_libraries(kernels PRIVATE hip::device)
add_executable(sample main.cpp)
target_link_libraries(sample PRIVATE kernels hip::host hiprtc::hiprtc)
add_executable(both both.c)
target_link_libraries(both PRIVATE hip::host hsa-runtime64::hsa-runtime64)
