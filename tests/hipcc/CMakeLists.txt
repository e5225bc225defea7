# Tests of hipcc, and of the CPU code that it makes.

add_executable(random_kernels
    differential/evaluate.c differential/generate.c differential/main.c differential/print.c)

# The cases build programs of their own, which could not load a sanitized runtime.
if(NOT ROSEHIP_SANITIZE)
    file(STRINGS run cases REGEX "^case_")
    list(TRANSFORM cases REPLACE "^case_([a-z_]+).*" "\\1")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS run)
    foreach(case IN LISTS cases)
        add_test(NAME hipcc.${case}
            COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${case})
    endforeach()
endif()
