# The tests, one folder for each kind. CTest runs them all.

find_package(cmocka CONFIG REQUIRED)

# Test programs stay out of bin, which holds only what is installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)

# Each folder has one add_subdirectory line below.
add_subdirectory(support)
add_subdirectory(abi)
add_subdirectory(unit)
add_subdirectory(conformance)
add_subdirectory(fault)
add_subdirectory(stress)
add_subdirectory(install)
add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(check)
add_subdirectory(kernels)
add_subdirectory(hipcc)
