# What the test programs share.

add_library(test_runner OBJECT pattern.c process.c runner.c worker.c)
target_include_directories(test_runner PUBLIC ${PROJECT_SOURCE_DIR}/tests)

# The tests are copied to machines that have a GPU and no cmocka, so it travels with them.
file(REAL_PATH ${CMOCKA_LIBRARY} cmocka_file)
set(cmocka_copy ${PROJECT_BINARY_DIR}/tests/lib/libcmocka.so.0)
configure_file(${cmocka_file} ${cmocka_copy} COPYONLY)
target_link_libraries(test_runner PUBLIC ${cmocka_copy})

# A program of RH_TESTs, run by CTest under its own name.
function(rosehip_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${test_SOURCES})
    target_link_libraries(${name} PRIVATE test_runner ${test_LIBRARIES})
    add_test(NAME ${name} COMMAND ${name})
endfunction()

add_executable(runner_sample runner_sample.c)
target_link_libraries(runner_sample PRIVATE test_runner)
add_test(NAME runner COMMAND runner_sample --timeout 3)
set_tests_properties(runner PROPERTIES PASS_REGULAR_EXPRESSION
    "second complaint.*Aborted.*exited early.*hung.*Aborted at exit.*1 passed, 1 skipped, 5 failed")

add_subdirectory(fake_cuda)

# Compiles a HIP source with this build's hipcc and any flags given, and adds the object to a target.
function(rosehip_add_hip_source target source)
    cmake_path(GET source FILENAME name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} hipcc DEPFILE ${object}.d
        # A compiler leaves its memory to the system, which is no finding in a sanitized build.
        COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0
            $<TARGET_FILE:hipcc> -O2 -fPIC -fno-exceptions -Wall -Wextra -Werror
            -I${PROJECT_SOURCE_DIR}/tests -MD -MF ${object}.d ${ARGN}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object})
    target_sources(${target} PRIVATE ${object})
endfunction()

add_library(test_kernels SHARED)
rosehip_add_hip_source(test_kernels kernels.hip)
set_target_properties(test_kernels PROPERTIES
    LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)
target_link_libraries(test_kernels PRIVATE amdhip64 m)

add_library(hip_test STATIC hip_test.c model.c ${CMAKE_CURRENT_BINARY_DIR}/kernels.hip.o)
target_include_directories(hip_test PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hip_test PUBLIC rosehip_headers ${CMAKE_DL_LIBS} m)
add_dependencies(hip_test fake_cuda test_kernels)

# Runs a program as NAME.cpu, with two CPU devices, and as NAME.fake, with two fake GPUs.
function(rosehip_test_on_both_back_ends name)
    add_test(NAME ${name}.cpu COMMAND ${ARGN})
    add_test(NAME ${name}.fake COMMAND ${ARGN})
    set_tests_properties(${name}.cpu PROPERTIES ENVIRONMENT ROSEHIP_DEVICES=cpu:2)
    set_tests_properties(${name}.fake PROPERTIES
        ENVIRONMENT "${FAKE_CUDA_ENVIRONMENT};FAKE_CUDA_DEVICES=2")
endfunction()
