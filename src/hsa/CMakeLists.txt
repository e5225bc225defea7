# libhsa-runtime64, under ROCm's name and with its one symbol version.

add_library(hsa-runtime64 SHARED
    absent.c agent_info.c agents.c caches.c copies.c handlers.c ipc.c isa.c locks.c memory.c notes.c
    pointers.c pools.c server.c signal_groups.c signal_values.c signal_waits.c signals.c status.c
    system.c transfers.c virtual.c watches.c)
target_link_libraries(hsa-runtime64 PUBLIC rosehip_headers PRIVATE rosehip_core)

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/hsa-runtime64.map)
# Its threads outlive hsa_shut_down, so it stays loaded after a dlclose.
target_link_options(hsa-runtime64 PRIVATE
    LINKER:--version-script=${version_script},-Bsymbolic-functions,-z,nodelete)
set_target_properties(hsa-runtime64 PROPERTIES SOVERSION 1 LINK_DEPENDS ${version_script})
install(TARGETS hsa-runtime64 LIBRARY DESTINATION lib COMPONENT runtime)
