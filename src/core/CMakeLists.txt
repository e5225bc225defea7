# One library under both HIP and HSA, so that a pointer from one works in the other.
add_library(rosehip_core SHARED
    advice.c array.c caches.c device.c event.c grids.c heaps.c
    ipc_board.c ipc_descriptors.c ipc_event.c ipc_export.c ipc_import.c
    launch.c limits.c memory.c modules.c notes.c observer.c peers.c pool.c
    regions.c registration.c stream.c stream_order.c symbols.c trace.c trace_spans.c
    transfer.c virtual.c)
set_target_properties(rosehip_core PROPERTIES OUTPUT_NAME rosehip SOVERSION ${PROJECT_VERSION})
target_include_directories(rosehip_core PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rosehip_core PRIVATE
    $<LINK_LIBRARY:WHOLE_ARCHIVE,rh_copy,rh_backend,rh_alloc,rh_kernel,rh_base>)
foreach(layer rh_backend rh_alloc rh_kernel rh_base)
    set_property(TARGET rosehip_core PROPERTY LINK_LIBRARY_OVERRIDE_${layer} WHOLE_ARCHIVE)
endforeach()
# It stays loaded after dlclose, since its threads do.
target_link_options(rosehip_core PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)
install(TARGETS rosehip_core LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_SKIP)
