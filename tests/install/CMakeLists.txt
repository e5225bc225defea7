# Installed trees and packages. Other compilers' programs cannot load a sanitized runtime.

if(NOT ROSEHIP_SANITIZE)
    foreach(way tree package)
        add_test(NAME install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${way} ${PROJECT_BINARY_DIR})
    endforeach()
endif()

# Never built here: it gives the linter this file's flags.
add_executable(install_sample EXCLUDE_FROM_ALL project/both.c)
target_link_libraries(install_sample PRIVATE amdhip64 hsa-runtime64)
