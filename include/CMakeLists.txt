# The public headers, copied into the build tree and installed as they are.

file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.h)
foreach(header IN LISTS headers)
    set(copy ${PROJECT_BINARY_DIR}/include/${header})
    add_custom_command(OUTPUT ${copy} DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${header}
        COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${copy})
    list(APPEND copies ${copy})
endforeach()
add_custom_target(header_copies ALL DEPENDS ${copies})

# Programs reach into ROCm's own folder for these, so each name there leads to the header that has
# its contents.
set(amd_detail ${PROJECT_BINARY_DIR}/include/hip/amd_detail)
function(forward_to header)
    foreach(name IN LISTS ARGN)
        file(CONFIGURE OUTPUT ${amd_detail}/${name}.h CONTENT "#include <hip/@header@.h>\n" @ONLY)
    endforeach()
endfunction()
foreach(topic bf16 bfloat16 common complex cooperative_groups fp16 fp8 math_constants vector_types)
    forward_to(hip_${topic} amd_hip_${topic})
endforeach()
forward_to(hip_common host_defines)
forward_to(hip_runtime amd_device_functions amd_hip_atomic amd_hip_runtime amd_hip_unsafe_atomics
    amd_math_functions amd_warp_functions amd_warp_sync_functions)
install(DIRECTORY ${amd_detail} DESTINATION include/hip COMPONENT development)

add_library(rosehip_headers INTERFACE)
target_include_directories(rosehip_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

install(DIRECTORY ./ DESTINATION include COMPONENT development FILES_MATCHING PATTERN "*.h")
