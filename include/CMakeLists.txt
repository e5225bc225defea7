# The public headers, copied into the build tree and installed as they are.

file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.h)
foreach(header IN LISTS headers)
    set(copy ${PROJECT_BINARY_DIR}/include/${header})
    add_custom_command(OUTPUT ${copy} DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${header}
        COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${copy})
    list(APPEND copies ${copy})
endforeach()
add_custom_target(header_copies ALL DEPENDS ${copies})

add_library(rosehip_headers INTERFACE)
target_include_directories(rosehip_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

install(DIRECTORY ./ DESTINATION include COMPONENT development FILES_MATCHING PATTERN "*.h")
