# The device maths library: one bitcode file for each target, which hipcc links into kernels.

set(for_both_types arcs exponential gamma logarithm modified_bessel power remainder roots
    rounding scaling statistics trigonometry)
set(for_double angle bessel)
set(folder ${PROJECT_BINARY_DIR}/lib/rosehip)
file(MAKE_DIRECTORY ${folder})

# Builds maths-TARGET.bc from TARGET.c and the portable files, with the flags that follow.
function(add_maths_library target)
    set(DOUBLE_sources ${target} ${for_both_types} ${for_double})
    set(SINGLE_sources ${target} ${for_both_types})
    foreach(type DOUBLE SINGLE)
        foreach(source IN LISTS ${type}_sources)
            set(piece ${CMAKE_CURRENT_BINARY_DIR}/${target}-${type}-${source}.bc)
            add_custom_command(OUTPUT ${piece} DEPFILE ${piece}.d DEPENDS ${source}.c
                COMMAND ${llvm_bindir}/clang ${ARGN} -D${type} -std=c17 -O2 -fno-math-errno
                    -Xclang -disable-llvm-passes -Wall -Wextra -Wconversion -Wdouble-promotion
                    -Werror -I${PROJECT_SOURCE_DIR}/include -MD -MF ${piece}.d
                    -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}.c -o ${piece})
            list(APPEND pieces ${piece})
        endforeach()
    endforeach()
    # ptx.c joins unoptimised, so that its __builtin_constant_p sees the kernel.
    set(late ${pieces})
    list(FILTER late INCLUDE REGEX "-ptx[.]bc$")
    list(FILTER pieces EXCLUDE REGEX "-ptx[.]bc$")
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/${target}.bc)
    add_custom_command(OUTPUT ${folder}/maths-${target}.bc DEPENDS ${pieces} ${late}
        COMMAND ${llvm_bindir}/llvm-link ${pieces} -o ${joined}
        # hipcc vectorises whole kernels, so the library stays scalar.
        COMMAND ${llvm_bindir}/opt -O2 --vectorize-loops=false --vectorize-slp=false ${joined}
            -o ${joined}
        COMMAND ${llvm_bindir}/llvm-link ${joined} ${late} -o ${folder}/maths-${target}.bc)
endfunction()

add_maths_library(cpu --target=x86_64-linux-gnu -fPIC)
add_maths_library(ptx --target=nvptx64-nvidia-cuda -march=sm_70 -ffreestanding
    --cuda-path-ignore-env --cuda-feature=+ptx70 -Wno-unknown-cuda-version)

add_custom_target(device_maths ALL DEPENDS ${folder}/maths-cpu.bc ${folder}/maths-ptx.bc)
install(FILES ${folder}/maths-cpu.bc ${folder}/maths-ptx.bc
    DESTINATION lib/rosehip COMPONENT development)
