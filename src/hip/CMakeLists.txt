# libamdhip64 and libhiprtc, under ROCm's names and with its symbol versions.

# Each node inherits from the one before it, and a binary may ask for any of them.
set(nodes 4.2 4.3 4.4 4.5 5.0 5.1 5.2 5.3 5.5 5.6 6.0 6.1 6.2 6.4 6.5 7.1 7.2)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS calls.def)
foreach(node IN LISTS nodes)
    file(STRINGS calls.def names REGEX "SUPPORTED\\(${node},")
    list(TRANSFORM names REPLACE ".*, (.*)\\)" "    \\1")
    list(JOIN names ";\n" names)
    string(APPEND script "hip_${node} {\nglobal:\n${names};\nlocal:\n    *;\n} ${parent};\n")
    set(parent hip_${node})
endforeach()
set(version_script ${CMAKE_CURRENT_BINARY_DIR}/amdhip64.map)
file(GENERATE OUTPUT ${version_script} CONTENT "${script}")

add_library(amdhip64 SHARED
    array.c attributes.c capture.c context.c convert.c copy.c copy_array.c copy_batch.c
    copy_pitched.c device.c error_text.c event.c fat_binary.c fill.c function.c ipc.c launch.c
    lookup.c managed.c memory.c peer.c per_thread.c pointer.c pool.c properties.c result.c
    semaphore.c shaped.c stream.c stream_work.c symbol.c unsupported.c virtual.c)
target_link_libraries(amdhip64 PUBLIC rosehip_headers PRIVATE rosehip_core)
# Programs' exit handlers call into the library, so it stays loaded after a dlclose.
target_link_options(amdhip64 PRIVATE
    LINKER:--version-script=${version_script},-Bsymbolic-functions,--no-undefined-version,-z,nodelete)
set_property(TARGET amdhip64 APPEND PROPERTY LINK_DEPENDS ${version_script})

add_library(hiprtc SHARED hiprtc.c)
target_link_libraries(hiprtc PUBLIC rosehip_headers)

set_target_properties(amdhip64 hiprtc PROPERTIES SOVERSION 7)
install(TARGETS amdhip64 hiprtc LIBRARY DESTINATION lib COMPONENT runtime)
