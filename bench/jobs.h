/* The jobs that every side of the comparison does, and what a side must provide. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In the order of the table. problems.c says what each reads and writes. */
typedef enum {
    VECTOR_ADD,
    SAXPY_STRIDED,
    STENCIL,
    TRANSPOSE,
    REDUCE_SHARED,
    REDUCE_SHUFFLE,
    SCAN,
    HISTOGRAM,
    MATMUL,
    NBODY,
    SOFTMAX,
    SPARSE_PRODUCT,
    BLACK_SCHOLES,
    COLLATZ,
    EMPTY_LAUNCH, /* This and the rest time the launch of one kernel, which only counts its runs. */
    EMPTY_GRID,
    AWAITED_LAUNCH,
    JOB_COUNT
} job_id;

enum { MOST_INPUTS = 4 };

/* `size` is a multiple of 32, and of THREADS unless it is the side of a square. */
typedef struct {
    job_id id;
    int size;
    void *inputs[MOST_INPUTS];
    void *output;
} job;

/* A side is one way to run the jobs. On a failure it says why, and exits. */
const char *side_open(void); /* Gives the device's name. */
void *side_upload(const void *bytes, size_t size);
void side_download(void *bytes, void *buffer, size_t size);
void side_release(void *buffer);
void side_queue(const job *work); /* Its buffers are from side_upload. */
void side_wait(void);

#ifdef __cplusplus
}
#endif
