# What binaries that were built elsewhere rely on.

rosehip_test(hip_layouts SOURCES hip_layouts.c LIBRARIES rosehip_headers)
rosehip_test(hsa_layouts SOURCES hsa_layouts.c LIBRARIES rosehip_headers)

add_test(NAME hip_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hip_symbols
    $<TARGET_FILE:amdhip64> ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER})
add_test(NAME hsa_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hsa_symbols
    $<TARGET_LINKER_FILE:hsa-runtime64> ${PROJECT_SOURCE_DIR} ${CMAKE_C_COMPILER})
add_test(NAME calls_have_tests COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/calls_have_tests
    ${PROJECT_SOURCE_DIR} $<TARGET_FILE:conformance> $<TARGET_FILE:global_objects>
    $<TARGET_FILE:kernels>)
add_test(NAME compatibility_page COMMAND ${PROJECT_SOURCE_DIR}/scripts/compatibility --check)

# The headers serve a strict compiler of either language, with no -D.
foreach(language IN ITEMS c c++)
    string(REPLACE "c11" "c99" standard ${language}11)
    add_test(NAME hip_headers_in_${language} COMMAND gcc -x ${language} -std=${standard}
        -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
        ${CMAKE_CURRENT_SOURCE_DIR}/hip_headers.h)
    add_test(NAME hsa_headers_in_${language} COMMAND gcc -x ${language} -std=${language}11
        -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
        -include hsa/hsa_ext_amd.h /dev/null)
endforeach()
