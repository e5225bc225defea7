# find_package(hip). hip::host is the runtime; hip::device also compiles C++ sources as HIP.

# ROCm's package brings in HSA's, and projects rely on that.
include("${CMAKE_CURRENT_LIST_DIR}/../hsa-runtime64/hsa-runtime64-config.cmake")

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
foreach(_hip_name hip HIP)
    set(${_hip_name}_VERSION @HIP_VERSION@)
    set(${_hip_name}_INCLUDE_DIR "${ROSEHIP_ROOT}/include")
    set(${_hip_name}_INCLUDE_DIRS "${ROSEHIP_ROOT}/include")
    set(${_hip_name}_LIB_INSTALL_DIR "${ROSEHIP_ROOT}/lib")
    set(${_hip_name}_BIN_INSTALL_DIR "${ROSEHIP_ROOT}/bin")
    set(${_hip_name}_HIPCC_EXECUTABLE "${ROSEHIP_ROOT}/bin/hipcc")
    set(${_hip_name}_HIPCONFIG_EXECUTABLE "${ROSEHIP_ROOT}/bin/hipconfig")
    set(${_hip_name}_LIBRARY hip::host hip::device)
    set(${_hip_name}_LIBRARIES hip::host hip::device)
endforeach()
unset(_hip_name)

function(rosehip_define_targets)
    if(TARGET hip::device)
        return()
    endif()
    rosehip_import_hip(hip)
    # The architectures decide only the number of lanes in a warp.
    set(options "SHELL:-x hip")
    foreach(architecture IN LISTS GPU_TARGETS AMDGPU_TARGETS)
        list(APPEND options --offload-arch=${architecture})
    endforeach()
    list(TRANSFORM options REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:\\0>")
    set_property(TARGET hip::device PROPERTY INTERFACE_COMPILE_OPTIONS ${options})
endfunction()
rosehip_define_targets()

# Only hipcc compiles HIP, and CMake has one C++ compiler for a whole project. So where that is
# another, a launcher hands the sources of hip::device's users to hipcc.
function(rosehip_route_to_hipcc)
    set(launcher "${ROSEHIP_ROOT}/lib/rosehip/choose-compiler")
    get_filename_component(compiler "${CMAKE_CXX_COMPILER}" REALPATH)
    list(FIND CMAKE_CXX_COMPILER_LAUNCHER "${launcher}" position)
    if(CMAKE_CXX_COMPILER AND NOT compiler STREQUAL hip_HIPCC_EXECUTABLE AND position EQUAL -1)
        set(CMAKE_CXX_COMPILER_LAUNCHER "${launcher}" "${CMAKE_CXX_COMPILER}"
            ${CMAKE_CXX_COMPILER_LAUNCHER} PARENT_SCOPE)
    endif()
endfunction()
rosehip_route_to_hipcc()
