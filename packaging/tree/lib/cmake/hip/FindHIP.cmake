# find_package(HIP MODULE), with hip_add_executable and hip_add_library, as older projects have them.

include("${CMAKE_CURRENT_LIST_DIR}/hip-config.cmake")
set(HIP_FOUND TRUE)
set(HIP_ROOT_DIR "${ROSEHIP_ROOT}")

function(rosehip_add_target command name)
    cmake_parse_arguments(given "" "" "HIPCC_OPTIONS;CLANG_OPTIONS;HCC_OPTIONS;NVCC_OPTIONS" ${ARGN})
    string(REPLACE ";" " " flags
        "${HIP_HIPCC_FLAGS};${HIP_CLANG_FLAGS};${given_HIPCC_OPTIONS};${given_CLANG_OPTIONS}")
    foreach(source IN LISTS given_UNPARSED_ARGUMENTS)
        get_source_file_property(is_hip "${source}" HIP_SOURCE_PROPERTY_FORMAT)
        if(is_hip OR source MATCHES "\\.(cu|hip)$")
            set_source_files_properties("${source}" PROPERTIES
                LANGUAGE CXX COMPILE_FLAGS "-x hip ${flags}")
        endif()
    endforeach()
    cmake_language(CALL ${command} ${name} ${given_UNPARSED_ARGUMENTS})
    # As properties, which leaves the project free to use either form of target_link_libraries.
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
        set_property(TARGET ${name} APPEND PROPERTY ${property} hip::host)
    endforeach()
endfunction()

function(hip_add_executable)
    rosehip_add_target(add_executable ${ARGN})
endfunction()

function(hip_add_library)
    rosehip_add_target(add_library ${ARGN})
endfunction()
