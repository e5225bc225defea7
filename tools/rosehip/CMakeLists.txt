# The command-line tool. It links no runtime: each of its processes loads one by name.

find_package(PkgConfig REQUIRED)
pkg_check_modules(tool_libraries REQUIRED IMPORTED_TARGET hwloc jansson)

add_executable(rosehip_tool
    main.c
    bench/bench.c bench/conditions.c bench/options.c bench/serve.c bench/session.c bench/side.c
    common/command.c common/device.c common/hsa.c common/machine.c common/memory.c common/output.c
    common/pattern.c common/runtime.c common/team.c common/values.c
    info/advice.c info/info.c info/pci.c
    results/csv.c results/figures.c results/json.c results/results.c results/table.c
    workloads/allocation.c workloads/catalog.c workloads/copies.c workloads/fresh.c
    workloads/kernels.c workloads/timing.c workloads/transfer.c workloads/virtual.c)
set_target_properties(rosehip_tool PROPERTIES OUTPUT_NAME rosehip INSTALL_RPATH "")
target_include_directories(rosehip_tool PRIVATE .)
target_link_libraries(rosehip_tool PRIVATE
    rh_base rosehip_headers PkgConfig::tool_libraries m ${CMAKE_DL_LIBS})
install(TARGETS rosehip_tool COMPONENT runtime)

# The benchmark's kernel, as a plug-in for rosehip and as PTX for NVIDIA's runtime.
set(plug_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rosehip)
set(kernel ${CMAKE_CURRENT_SOURCE_DIR}/workloads/counter.hip)
file(MAKE_DIRECTORY ${plug_ins})
add_custom_command(OUTPUT counter.o DEPENDS ${kernel} hipcc
    COMMAND hipcc -O2 -fPIC -c ${kernel} -o counter.o)
add_custom_command(OUTPUT ${plug_ins}/counter.ptx DEPENDS ${kernel}
    COMMAND ${CMAKE_C_COMPILER} -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 -nogpuinc -nogpulib
        --cuda-path=${CMAKE_CURRENT_BINARY_DIR} -O2 -S ${kernel} -o ${plug_ins}/counter.ptx)
add_library(rosehip_counter MODULE counter.o ${plug_ins}/counter.ptx)
set_target_properties(rosehip_counter PROPERTIES
    LINKER_LANGUAGE C PREFIX "" INSTALL_RPATH ""
    OUTPUT_NAME counter LIBRARY_OUTPUT_DIRECTORY ${plug_ins})
add_dependencies(rosehip_tool rosehip_counter)
install(TARGETS rosehip_counter DESTINATION lib/rosehip COMPONENT runtime)
install(FILES ${plug_ins}/counter.ptx DESTINATION lib/rosehip COMPONENT runtime)
