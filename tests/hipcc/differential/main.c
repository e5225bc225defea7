// usage: random_kernels FIRST_SEED COUNT WARP_SIZE
// Writes a HIP program that runs random kernels, and compares their results with the reference's.
#include "tree.h"

#include <stdlib.h>

// Whole warps, a ragged row, many small blocks; then rows of whole warps, and warps that span rows.
static const shape shapes[] = {{256, 1, 3}, {70, 1, 4}, {64, 1, 37},
                               {64, 3, 2},  {12, 5, 3}, {16, 4, 3}};

static const step *generate(unsigned seed) {
    return tree_generate(seed, seed % 5 < 2, seed % 4 == 3);
}

static bool has_rows(unsigned seed) {
    return seed % 2 == 0;
}

int main(int count, char **arguments) {
    if (count != 4)
        return EXIT_FAILURE;
    const unsigned first = (unsigned)strtoul(arguments[1], NULL, 10);
    const unsigned end = first + (unsigned)strtoul(arguments[2], NULL, 10);
    const unsigned warp_size = (unsigned)strtoul(arguments[3], NULL, 10);
    printf("#include \"frame.h\"\nstatic_assert(warpSize == %u);\n\n", warp_size);
    for (unsigned seed = first; seed < end; seed++)
        tree_print(stdout, generate(seed), seed, has_rows(seed));
    puts("int main() {\nint failures = 0;");
    for (unsigned seed = first; seed < end; seed++) {
        const step *body = generate(seed);
        for (const shape *each = shapes; each < shapes + sizeof shapes / sizeof *shapes; each++)
            if (each->y == 1 || has_rows(seed))
                printf("failures += differs(kernel%u, %u, dim3(%u, %u), %u, %u, %lluULL);\n", seed,
                       seed, each->x, each->y, each->blocks, ARGUMENT,
                       tree_evaluate(body, *each, warp_size));
    }
    puts("return failures != 0;\n}");
    return fflush(stdout) != 0;
}
