# The benchmark as a test: small sizes, checked results. bench/build makes the timed programs.

add_executable(bench_kernels main.c problems.c)
rosehip_add_hip_source(bench_kernels kernels.hip)
target_link_libraries(bench_kernels PRIVATE amdhip64 m)
add_test(NAME kernels.bench COMMAND bench_kernels --quick)
