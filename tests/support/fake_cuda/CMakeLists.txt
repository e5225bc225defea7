# A strict stand-in for NVIDIA's driver. It has its own copy of the lower layers, and exports none.

set(own_kernels ${PROJECT_SOURCE_DIR}/src/backend/cuda/kernels.c)
add_library(fake_cuda SHARED
    copies.c devices.c entry.c events.c hints.c launches.c memory.c modules.c own_kernels.c regions.c
    sharing.c streams.c virtual.c words.c ${own_kernels})
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fake_cuda PRIVATE rh_alloc rh_kernel)
target_link_options(fake_cuda PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(fake_cuda PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-cuda)

# Those kernels read whole aligned quads, of which only a part may be the source's.
set_source_files_properties(${own_kernels} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# For the ENVIRONMENT of a test that runs the NVIDIA back end over the fake.
set(FAKE_CUDA_ENVIRONMENT ROSEHIP_DEVICES=cuda LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/fake-cuda
    CACHE INTERNAL "")
