# The kernel image, and the runner of its CPU code.

add_library(rh_kernel STATIC
    blocks.c coroutines.c fault.c grid.c launch.c module.c print.c runner.c sums.c)
target_link_libraries(rh_kernel PUBLIC rh_base)

# Sanitizers expect every function to return, and on the stack where it began.
set_source_files_properties(coroutines.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
