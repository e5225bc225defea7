# The command-line tool. It links no runtime: each of its processes loads one by name.

find_package(PkgConfig REQUIRED)
pkg_check_modules(tool_libraries REQUIRED IMPORTED_TARGET hwloc jansson)

add_executable(rosehip_tool
    main.c
    bench/bench.c bench/conditions.c bench/options.c bench/serve.c bench/session.c bench/side.c
    check/check.c check/findings.c check/lines.c
    common/child.c common/command.c common/device.c common/filter.c common/hsa.c common/interrupts.c
    common/libc_runtime.c common/machine.c common/memory.c common/output.c common/pattern.c
    common/runtime.c common/team.c common/text.c common/tree.c common/values.c
    compare/compare.c
    info/advice.c info/info.c info/pci.c
    ranks/ranks.c
    report/gnuplot.c report/page.c report/plots.c report/report.c
    results/csv.c results/figures.c results/fleet.c results/json.c results/results.c
    results/table.c
    trace/chrome.c trace/habits.c trace/log.c trace/totals.c trace/trace.c
    verify/options.c verify/soak.c verify/verify.c
    workloads/allocation.c workloads/block.c workloads/catalog.c workloads/copies.c
    workloads/fresh.c workloads/kernels.c workloads/lookup.c workloads/managed.c workloads/timing.c
    workloads/transfer.c workloads/virtual.c)
set_target_properties(rosehip_tool PROPERTIES OUTPUT_NAME rosehip INSTALL_RPATH "")
target_include_directories(rosehip_tool PRIVATE .)
target_link_libraries(rosehip_tool PRIVATE
    rh_base rosehip_headers PkgConfig::tool_libraries m ${CMAKE_DL_LIBS}
    -l:libstdc++.so.6) # Only to demangle kernels' names.
install(TARGETS rosehip_tool COMPONENT runtime)

set(plug_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rosehip)
file(MAKE_DIRECTORY ${plug_ins})

function(add_plug_in name)
    add_library(rosehip_${name} MODULE ${ARGN})
    set_target_properties(rosehip_${name} PROPERTIES LINKER_LANGUAGE C PREFIX "" OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${plug_ins} INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH ON)
    add_dependencies(rosehip_tool rosehip_${name})
    install(TARGETS rosehip_${name} DESTINATION lib/rosehip COMPONENT runtime)
endfunction()

# The benchmark's kernel, as a plug-in for rosehip and as PTX for NVIDIA's runtime.
set(kernel ${CMAKE_CURRENT_SOURCE_DIR}/workloads/counter.hip)
add_custom_command(OUTPUT counter.o DEPENDS ${kernel} hipcc
    COMMAND hipcc -O2 -fPIC -c ${kernel} -o counter.o)
add_custom_command(OUTPUT ${plug_ins}/counter.ptx DEPENDS ${kernel}
    COMMAND ${CMAKE_C_COMPILER} -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 -nogpuinc -nogpulib
        --cuda-path=${CMAKE_CURRENT_BINARY_DIR} -O2 -S ${kernel} -o ${plug_ins}/counter.ptx)
add_plug_in(counter counter.o ${plug_ins}/counter.ptx)
install(FILES ${plug_ins}/counter.ptx DESTINATION lib/rosehip COMPONENT runtime)

option(ROSEHIP_MPI "Let bench and verify run under mpirun, if Open MPI is installed" ON)
if(ROSEHIP_MPI)
    pkg_check_modules(open_mpi QUIET IMPORTED_TARGET ompi-c)
endif()
if(ROSEHIP_MPI AND open_mpi_FOUND)
    add_plug_in(mpi ranks/transport.c)
    target_include_directories(rosehip_mpi PRIVATE .)
    target_link_libraries(rosehip_mpi PRIVATE PkgConfig::open_mpi)
endif()

# The man pages are made from --help, so that the two cannot drift apart.
find_program(HELP2MAN help2man REQUIRED)
set(manual ${PROJECT_BINARY_DIR}/share/man/man1)
file(MAKE_DIRECTORY ${manual})

function(add_man_page command summary)
    string(JOIN - name rosehip ${command})
    string(JOIN " " help ${command} --help)
    file(GENERATE OUTPUT ${name}.h2m CONTENT "[NAME]\n${name} \\- ${summary}\n[SEE ALSO]\n${ARGN}\n")
    add_custom_command(TARGET rosehip_tool POST_BUILD BYPRODUCTS ${manual}/${name}.1 VERBATIM
        COMMAND ${HELP2MAN} --no-info --include=${name}.h2m --help-option=${help}
            --output=${manual}/${name}.1 $<TARGET_FILE:rosehip_tool>)
    install(FILES ${manual}/${name}.1 DESTINATION share/man/man1 COMPONENT runtime)
endfunction()

add_man_page("" "describe, measure and qualify GPU machines" "rosehip-info(1), rosehip-bench(1), \
rosehip-verify(1), rosehip-report(1), rosehip-compare(1), rosehip-trace(1), rosehip-check(1)")
add_man_page(info "list the devices, and what will cost speed" "rosehip(1)")
add_man_page(bench "time copies, allocation, registration and launches" "rosehip(1)")
add_man_page(verify "soak the devices with checked copies" "rosehip(1)")
add_man_page(report "turn results into a page with plots" "rosehip(1)")
add_man_page(compare "find what changed between two results" "rosehip(1)")
add_man_page(check "find a program's mistakes with memory and streams" "rosehip(1)")
add_man_page(trace "record what a program's calls, copies and kernels did" "rosehip(1)")
