# The kernel language. These programs run on whichever device ROSEHIP_DEVICES picks.

add_executable(kernels)
foreach(topic amd_builtins atomics blocks groups heap launch_forms maths multi_grid numbers warps)
    rosehip_add_hip_source(kernels ${topic}.hip -std=c++17)
endforeach()
rosehip_add_hip_source(kernels fast_maths.hip -std=c++17 -ffast-math)
rosehip_add_hip_source(kernels language.hip -std=c++20)
rosehip_add_hip_source(kernels headers.hip -std=c++17 -DReal=float -save-temps=obj)
target_link_libraries(kernels PRIVATE test_runner hip_test amdhip64 stdc++ m)
add_test(NAME kernels COMMAND kernels)
rosehip_test_on_both_back_ends(kernels.multi_grid kernels multi_grid.hip)

# The CPU runs the widest code that it can, so the narrower kinds need asking for.
foreach(isa avx2 x86-64)
    add_test(NAME kernels.${isa} COMMAND kernels)
    set_tests_properties(kernels.${isa} PROPERTIES
        ENVIRONMENT "ROSEHIP_DEVICES=cpu;ROSEHIP_CPU_ISA=${isa}")
endforeach()

# A program of its own, since one file's architecture is the whole program's.
add_executable(kernels_for_amd)
rosehip_add_hip_source(kernels_for_amd amd_options.hip -std=c++17 --offload-arch=gfx942:xnack-
    -mprintf-kind=buffered)
target_link_libraries(kernels_for_amd PRIVATE test_runner hip_test amdhip64 stdc++ m)
add_test(NAME kernels.for_amd COMMAND kernels_for_amd)

add_subdirectory(${PROJECT_SOURCE_DIR}/bench bench)
