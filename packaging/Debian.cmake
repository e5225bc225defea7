# Two Debian packages, from `cpack`: the runtime, which needs no clang, and the compiler.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGING_INSTALL_PREFIX /opt/rosehip)
set(CPACK_PACKAGE_CONTACT "The rosehip project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "HIP and HSA memory on any CPU and on NVIDIA GPUs")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL runtime development)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME rosehip-runtime)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The libraries that HIP programs run on, and the rosehip tool.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS "libc6 (>= 2.34), libhwloc15, libjansson4, libstdc++6")
# For `rosehip report`, the source lines of `rosehip check`, and runs under mpirun.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "gnuplot-nox, llvm-19")
if(TARGET rosehip_mpi)
    string(APPEND CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS ", openmpi-bin")
endif()

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME rosehip)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "hipcc, the headers, and files for CMake and pkg-config.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    "rosehip-runtime (= ${PROJECT_VERSION}), clang-19, g++, libllvm19, lld-19")
# For -fsanitize=, and the source lines of its reports.
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_RECOMMENDS "libclang-rt-19-dev, llvm-19")
# For -fopenmp. It replaces the OpenMP of any other LLVM release.
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS libomp-19-dev)

set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
