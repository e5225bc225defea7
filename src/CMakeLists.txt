# The layers, lowest first. Each includes only those before it.

add_subdirectory(base)
add_subdirectory(kernel)
add_subdirectory(alloc)
add_subdirectory(backend)
add_subdirectory(copy)
add_subdirectory(core)
add_subdirectory(check)
add_subdirectory(hip)
add_subdirectory(hsa)
