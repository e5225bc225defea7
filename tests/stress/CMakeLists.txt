add_executable(stress stress.c)
target_link_libraries(stress PRIVATE test_runner hip_test amdhip64)
rosehip_test_on_both_back_ends(stress stress)
