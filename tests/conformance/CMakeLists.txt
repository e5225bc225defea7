# One suite over the public APIs, for every back end. Each C file here is part of it.

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(conformance ${sources})
target_link_libraries(conformance PRIVATE test_runner hip_test hsa-runtime64 amdhip64)

add_executable(global_objects)
rosehip_add_hip_source(global_objects global_objects.hip)
set_target_properties(global_objects PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(global_objects PRIVATE amdhip64)
add_dependencies(conformance global_objects)

rosehip_test_on_both_back_ends(conformance conformance)
add_test(NAME conformance.one_cpu COMMAND conformance --light)
set_tests_properties(conformance.one_cpu PROPERTIES ENVIRONMENT ROSEHIP_DEVICES=cpu)
