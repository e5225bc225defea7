cmake_minimum_required(VERSION 3.25)

# hipcc needs this clang anyway, and it compiles the runtime's own GPU kernels.
set(CMAKE_C_COMPILER clang-19 CACHE STRING "C compiler")
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a release build")
project(rosehip VERSION 0.2.3 LANGUAGES C)

include(cmake/Project.cmake)

add_subdirectory(packaging) # First, since it checks the prefix before anything is installed.
add_subdirectory(include)
add_subdirectory(src)
add_subdirectory(tools/enumerator)
add_subdirectory(tools/hipcc)
add_subdirectory(tools/rosehip)
include(packaging/Debian.cmake)

# Tests build on request, so that `make` needs none of their libraries.
option(ROSEHIP_TESTS "Build the tests" OFF)
if(ROSEHIP_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
