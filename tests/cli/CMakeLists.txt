# The rosehip tool, tested through its command line. results-v1.json stays as it is: every release
# must read it.

add_library(faulty_runtime MODULE faulty_runtime.c)
target_link_libraries(faulty_runtime PRIVATE amdhip64)
set_target_properties(faulty_runtime PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

add_executable(traced)
rosehip_add_hip_source(traced traced.hip)
target_link_libraries(traced PRIVATE amdhip64)
set_target_properties(traced PROPERTIES LINKER_LANGUAGE C)

set(scripts usage info bench baseline verify results trace)
if(TARGET rosehip_mpi)
    list(APPEND scripts ranks)
endif()
foreach(script IN LISTS scripts)
    add_test(NAME cli.${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${PROJECT_BINARY_DIR})
endforeach()
