# `rosehip check`, on one program that holds each mistake and its corrected twin.

# A sanitized runtime would trip over the checker's own poison.
if(ROSEHIP_SANITIZE)
    return()
endif()

function(add_mistakes name)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
    add_custom_command(OUTPUT ${program} DEPENDS mistakes.hip hipcc DEPFILE ${name}.d
        COMMAND hipcc -g -Wall -Wextra -Werror ${ARGN} -MD -MF ${name}.d
            -Wl,-rpath,$ORIGIN/../../lib ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.hip -o ${program}
            -lhsa-runtime64
        VERBATIM)
    add_custom_target(check_${name} ALL DEPENDS ${program})
    add_dependencies(check_${name} amdhip64 hsa-runtime64 fake_cuda)
endfunction()

add_mistakes(mistakes -O0)
add_test(NAME check.plain COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plain.sh ${PROJECT_BINARY_DIR})
foreach(level -O0 -O2)
    add_mistakes(mistakes${level} ${level} -fsanitize=address)
    add_test(NAME check.sanitized${level}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sanitized.sh ${PROJECT_BINARY_DIR} ${level})
endforeach()
