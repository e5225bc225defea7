# The device maths library: one bitcode file for each target, which hipcc links into kernels.

find_file(LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc REQUIRED)

set(portable bessel.c exponential.c roots.c rounding.c scaling.c statistics.c trigonometry.c)
set(folder ${PROJECT_BINARY_DIR}/lib/rosehip)
file(MAKE_DIRECTORY ${folder})

# Builds maths-NAME.bc from NAME.c and the portable files, with what they use of LIBRARY.
function(add_maths_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" LIBRARY FLAGS)
    foreach(source IN LISTS portable ITEMS ${name}.c)
        set(piece ${CMAKE_CURRENT_BINARY_DIR}/${name}-${source}.bc)
        add_custom_command(OUTPUT ${piece} DEPFILE ${piece}.d DEPENDS ${source}
            COMMAND ${llvm_bindir}/clang ${arg_FLAGS} -std=c17 -O2 -Xclang -disable-llvm-passes
                -fno-math-errno -Wall -Wextra -Wconversion -Werror -I${PROJECT_SOURCE_DIR}/include
                -MD -MF ${piece}.d -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${piece})
        list(APPEND pieces ${piece})
    endforeach()
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
    add_custom_command(OUTPUT ${folder}/maths-${name}.bc DEPENDS ${pieces}
        COMMAND ${llvm_bindir}/llvm-link ${pieces} -o ${joined}
        COMMAND ${llvm_bindir}/llvm-link --suppress-warnings --only-needed --internalize ${joined}
            ${arg_LIBRARY} -o ${joined}
        # hipcc vectorises whole kernels, so the library stays scalar.
        COMMAND ${llvm_bindir}/opt -O2 --vectorize-loops=false --vectorize-slp=false ${joined}
            -o ${folder}/maths-${name}.bc)
endfunction()

add_maths_library(cpu FLAGS --target=x86_64-linux-gnu -D_GNU_SOURCE -fPIC)
add_maths_library(ptx LIBRARY ${LIBCLC}
    FLAGS --target=nvptx64-nvidia-cuda -march=sm_70 -ffreestanding --cuda-path-ignore-env
        --cuda-feature=+ptx70 -Wno-unknown-cuda-version)

add_custom_target(device_maths ALL DEPENDS ${folder}/maths-cpu.bc ${folder}/maths-ptx.bc)
install(FILES ${folder}/maths-cpu.bc ${folder}/maths-ptx.bc
    DESTINATION lib/rosehip COMPONENT development)
