# Installed trees and packages. Other compilers' programs cannot load a sanitized runtime.

if(NOT ROSEHIP_SANITIZE)
    foreach(way tree package)
        add_test(NAME install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${way} ${PROJECT_BINARY_DIR})
    endforeach()
endif()
