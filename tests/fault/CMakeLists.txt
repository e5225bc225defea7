# Fault sweeps. The runtime's own objects are linked in, so that the linker can divert its calls.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS injector.c)
file(STRINGS injector.c diversions REGEX "^WRAP")
list(TRANSFORM diversions REPLACE "WRAP\\(([a-z_]+).*" "LINKER:--wrap=\\1")

add_executable(fault injector.c sweeps.c $<TARGET_OBJECTS:amdhip64> $<TARGET_OBJECTS:rosehip_core>)
target_link_options(fault PRIVATE ${diversions})
target_link_libraries(fault PRIVATE test_runner hip_test rh_copy rh_backend rh_alloc)
rosehip_test_on_both_back_ends(fault fault)
