# One suite over the public APIs, for every back end. Each C file here is part of it.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(conformance ${sources})
rosehip_add_hip_source(conformance symbols.hip)
target_link_libraries(conformance PRIVATE test_runner hip_test hsa-runtime64 amdhip64)

add_executable(global_objects)
rosehip_add_hip_source(global_objects programs/global_objects.hip)
rosehip_add_hip_source(global_objects programs/lone_variable.hip)
set_target_properties(global_objects PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(global_objects PRIVATE amdhip64)
add_dependencies(conformance global_objects)

add_executable(unloading programs/unloading.c)
target_link_libraries(unloading PRIVATE test_runner rosehip_headers ${CMAKE_DL_LIBS})
add_dependencies(unloading test_kernels fake_cuda)
rosehip_test_on_both_back_ends(unloading unloading)

# Sanitizers multiply the time and memory that a test takes, and ThreadSanitizer by the most.
if(ROSEHIP_SANITIZE STREQUAL "thread")
    set(chosen --light ^/copies.c ^shaped_copies ^large ^confinement ^start.c)
elseif(ROSEHIP_SANITIZE)
    set(chosen --light)
else()
    # Clearing 8 GiB of pages takes longer than all the other tests, so it is done once.
    set(chosen ^4_gib)
    add_test(NAME conformance.one_cpu COMMAND conformance ^scale.c)
    set_tests_properties(conformance.one_cpu PROPERTIES ENVIRONMENT ROSEHIP_DEVICES=cpu)
endif()
rosehip_test_on_both_back_ends(conformance conformance ${chosen})
