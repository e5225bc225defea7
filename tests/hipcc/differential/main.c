// usage: random_kernels FIRST_SEED COUNT WARP_SIZE
// Writes a HIP program that runs random kernels, and compares their results with the reference's.
#include "tree.h"

#include <stdlib.h>

// Whole warps, a ragged row, rows of whole warps, and warps that span rows.
static const shape shapes[] = {{128, 1, 3}, {70, 1, 4}, {64, 3, 2}, {12, 5, 3}};

int main(int count, char **arguments) {
    if (count != 4)
        return EXIT_FAILURE;
    const unsigned first = (unsigned)strtoul(arguments[1], NULL, 10);
    const unsigned end = first + (unsigned)strtoul(arguments[2], NULL, 10);
    const unsigned warp_size = (unsigned)strtoul(arguments[3], NULL, 10);
    printf("#include \"frame.h\"\nstatic_assert(warpSize == %u);\n\n", warp_size);
    for (unsigned seed = first; seed < end; seed++)
        tree_print(stdout, tree_generate(seed, seed % 3 != 0), seed);
    puts("int main() {\nint failures = 0;");
    for (unsigned seed = first; seed < end; seed++) {
        const step *body = tree_generate(seed, seed % 3 != 0);
        for (const shape *each = shapes; each < shapes + sizeof shapes / sizeof *shapes; each++)
            printf("failures += differs(kernel%u, %u, dim3(%u, %u), %u, %u, %lluULL);\n", seed,
                   seed, each->x, each->y, each->blocks, ARGUMENT,
                   tree_evaluate(body, *each, warp_size));
    }
    puts("return failures != 0;\n}");
    return fflush(stdout) != 0;
}
