// A random kernel as a tree. Every one is a correct program, with just one possible result.
#pragma once

#include "operations.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define AS_ENUMERATOR(name, text) OPERATION_##name,
typedef enum { OPERATIONS(AS_ENUMERATOR) OPERATION_COUNT } operation;

// The first four are the same in all of a block's threads.
typedef enum {
    TERM_CONSTANT,
    TERM_ARGUMENT,
    TERM_BLOCK,
    TERM_ROUND, // Of the innermost loop.
    TERM_X,
    TERM_THREAD,
    TERM_GLOBAL,
    TERM_VARIABLE,
    TERM_OPERATION,
} term_kind;

typedef struct term {
    term_kind kind;
    unsigned value; // A constant, a variable's number or an operation.
    const struct term *a, *b;
} term;

typedef enum {
    STEP_ASSIGN,
    STEP_LOCAL, // Writes one element of a local array and reads another.
    STEP_STORE,
    STEP_RECORD,
    STEP_ATOMIC,
    STEP_OWN_SUM, // An atomic addition to the word that STEP_STORE changes.
    STEP_READ_OWN,
    STEP_MAXIMUM,
    STEP_SHARE,   // Adds to the thread's own words of shared memory.
    STEP_BIN,     // An atomic in shared memory.
    STEP_FOLD_IN, // Adds a neighbour's constant in shared memory to the thread's own word.
    STEP_IF,
    STEP_LOOP,
    STEP_CALL, // Its body lies in a function that is not to be inlined.
    STEP_BREAK,
    STEP_CONTINUE,
    STEP_RETURN,
    STEP_EXCHANGE, // Through shared memory, across barriers.
    STEP_PEEK,     // Likewise, at a neighbour's word and at a bin.
    STEP_BARRIER,
    STEP_NARROWING, // A loop with a barrier, in which fewer threads work in each round.
    STEP_COUNT,
    STEP_SHUFFLE,
    STEP_SHUFFLE_DOWN,
    STEP_WARP_SUM, // Which only one lane reads.
    STEP_BALLOT,
    STEP_MATCH,
    STEP_KINDS,
} step_kind;

typedef struct step {
    step_kind kind;
    unsigned variable;
    unsigned form; // Of a record.
    const term *a, *b;
    const struct step *body, *otherwise, *next;
} step;

typedef struct {
    unsigned x, y, blocks;
} shape;

#define ARGUMENT 37U

// The tree lasts until the next call.
const step *tree_generate(uint64_t seed, bool with_warps, bool is_short);
// Without rows, the kernel never reads threadIdx.y.
void tree_print(FILE *out, const step *body, unsigned number, bool with_rows);
// Runs it the plain way: statement by statement, for each thread in turn. Returns the checksum.
unsigned long long tree_evaluate(const step *body, shape launch, unsigned warp_size);
