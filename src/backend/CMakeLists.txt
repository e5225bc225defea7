# The runtime's own GPU kernels go into the library as PTX text.
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx)
add_custom_command(OUTPUT ${ptx}
    COMMAND clang-19 --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx70
        --cuda-path=/nonexistent -ffreestanding -O2 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/src
        -MD -MF ${ptx}.d -MT ${ptx} -S ${CMAKE_CURRENT_SOURCE_DIR}/cuda/kernels.c -o ${ptx}
    DEPENDS cuda/kernels.c DEPFILE ${ptx}.d VERBATIM)
set_source_files_properties(cuda/copies.c PROPERTIES
    OBJECT_DEPENDS ${ptx} COMPILE_OPTIONS -I${CMAKE_CURRENT_BINARY_DIR})

add_library(rh_backend STATIC
    backend.c
    cpu/code.c cpu/cpu.c cpu/family.c cpu/kernel_heap.c cpu/marker.c cpu/memory.c cpu/queue.c
    cpu/share.c cpu/tape.c
    cuda/calls.c cuda/code.c cuda/copies.c cuda/cuda.c cuda/driver.c cuda/marker.c cuda/memory.c cuda/physical.c
    cuda/queue.c cuda/share.c)
target_link_libraries(rh_backend PUBLIC rh_base rh_kernel ${CMAKE_DL_LIBS})
