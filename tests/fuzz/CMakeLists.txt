# libFuzzer targets. CTest gives each a short run with a fixed seed. The `fuzz` preset also shows
# the fuzzer the runtime's own branches, for long runs by hand.

function(rosehip_fuzzer name runs)
    add_executable(fuzz_${name} ${name}.c)
    target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
    set(command fuzz_${name} -seed=1 -runs=${runs} -len_control=0 -max_len=400 -timeout=60 -verbosity=0)
    if(amdhip64 IN_LIST ARGN)
        rosehip_test_on_both_back_ends(fuzz.${name} ${command})
    else()
        add_test(NAME fuzz.${name} COMMAND ${command})
    endif()
endfunction()

rosehip_fuzzer(sizes 100000 rh_base)
rosehip_fuzzer(settings 20000 rh_base)
rosehip_fuzzer(images 5000 amdhip64)
rosehip_fuzzer(handles 3000 amdhip64)
rosehip_fuzzer(calls 20000 amdhip64)

# These two parsers are small enough to be built again, with their branches on show.
target_sources(fuzz_sizes PRIVATE ${PROJECT_SOURCE_DIR}/src/base/size.c)
target_sources(fuzz_settings PRIVATE ${PROJECT_SOURCE_DIR}/src/base/settings.c)
