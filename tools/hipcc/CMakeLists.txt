# hipcc, and the bitcode that it links into device code.

# Clang does not officially pair HIP with NVPTX, so its major version is pinned.
find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
foreach(folder bindir includedir libdir)
    execute_process(COMMAND ${LLVM_CONFIG} --${folder} OUTPUT_VARIABLE llvm_${folder}
        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY LLVM-19 HINTS ${llvm_libdir} REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS driver/*.c lower/*.c support/*.c)
add_executable(hipcc ${sources})
target_include_directories(hipcc PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(hipcc SYSTEM PRIVATE ${llvm_includedir})
target_compile_definitions(hipcc PRIVATE
    HIPCC_LLVM_TOOLS="${llvm_bindir}" HIPCC_CLANG_HEADERS="${llvm_libdir}/clang/19/include")
target_link_libraries(hipcc PRIVATE rosehip_headers ${LLVM_LIBRARY} -l:libstdc++.so.6)
set_target_properties(hipcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

function(add_builtins name)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/builtins/${name}.c)
    set(bitcode ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rosehip/builtins-${name}.bc)
    add_custom_command(OUTPUT ${bitcode} DEPENDS ${source} DEPFILE ${name}.d
        COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rosehip
        COMMAND ${llvm_bindir}/clang ${ARGN} -O2 -fconvergent-functions -Wall -Wextra -Werror
            -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/src
            -I${PROJECT_SOURCE_DIR}/include -MD -MF ${name}.d
            -emit-llvm -c ${source} -o ${bitcode})
    target_sources(hipcc PRIVATE ${bitcode})
    install(FILES ${bitcode} DESTINATION lib/rosehip COMPONENT development)
endfunction()

add_builtins(cpu -fPIC)
# Unoptimised, so that each loop keeps its one call of the kernel.
add_builtins(groups -fPIC -Xclang -disable-llvm-passes)
add_builtins(threads -fPIC)
add_builtins(watch -fPIC)
add_builtins(ptx -Xclang -disable-llvm-passes
    --target=nvptx64-nvidia-cuda -march=sm_70 -ffreestanding -nogpulib
    --cuda-feature=+ptx73 -Xclang -target-feature -Xclang +ptx73 -Wno-unknown-cuda-version
    -Qunused-arguments)

# What a sanitized program is linked with. It is no part of hipcc, so it takes none of its flags.
set(host_hooks ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rosehip/host-hooks.o)
add_custom_command(OUTPUT ${host_hooks} DEPENDS builtins/host.c DEPFILE host.d
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rosehip
    COMMAND ${llvm_bindir}/clang -O2 -fPIC -Wall -Wextra -Werror
        -I${PROJECT_SOURCE_DIR}/src -MD -MF host.d
        -c ${CMAKE_CURRENT_SOURCE_DIR}/builtins/host.c -o ${host_hooks})
add_custom_target(host_hooks DEPENDS ${host_hooks})
install(FILES ${host_hooks} DESTINATION lib/rosehip COMPONENT development)

add_subdirectory(device)
add_dependencies(hipcc header_copies host_hooks device_maths)

# CMake's HIP language refuses a compiler named hipcc, and looks here for ROCm's clang.
set(clang_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/llvm/bin)
file(MAKE_DIRECTORY ${clang_folder})
file(CREATE_LINK ../../../bin/hipcc ${clang_folder}/clang++ SYMBOLIC)

install(TARGETS hipcc COMPONENT development)
install(FILES ${clang_folder}/clang++ DESTINATION lib/llvm/bin COMPONENT development)
