# What rosehip's CMake packages share.

get_filename_component(ROSEHIP_ROOT "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ROSEHIP_ROOT "${ROSEHIP_ROOT}/../.." ABSOLUTE)

function(rosehip_import_library target file)
    if(TARGET ${target})
        return()
    endif()
    add_library(${target} SHARED IMPORTED)
    set_target_properties(${target} PROPERTIES
        IMPORTED_LOCATION "${ROSEHIP_ROOT}/lib/${file}"
        IMPORTED_SONAME ${file}
        INTERFACE_INCLUDE_DIRECTORIES "${ROSEHIP_ROOT}/include"
        INTERFACE_COMPILE_DEFINITIONS "${ARGN}")
endfunction()

# ROCm's NAMESPACE::amdhip64, and the ::host and ::device that stand for it.
function(rosehip_import_hip namespace)
    if(TARGET ${namespace}::amdhip64)
        return()
    endif()
    rosehip_import_library(${namespace}::amdhip64 libamdhip64.so.7 __HIP_PLATFORM_AMD__=1)
    foreach(side host device)
        add_library(${namespace}::${side} INTERFACE IMPORTED)
        set_property(TARGET ${namespace}::${side}
            PROPERTY INTERFACE_LINK_LIBRARIES ${namespace}::amdhip64)
    endforeach()
endfunction()
