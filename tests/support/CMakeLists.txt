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
