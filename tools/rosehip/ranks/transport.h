// What the tool needs from MPI. It is a plug-in, so that the tool starts where there is no MPI.
#pragma once

#include <stddef.h>

typedef struct {
    int rank;
    int count;
    int local_rank; // Among the ranks of this host.
} rank_place;

// An error in any of these ends the job, with MPI's own message.
typedef struct {
    void (*start)(rank_place *place);
    void (*send_to_first)(const char *text, size_t size);
    // The caller frees the text.
    char *(*receive)(int rank, size_t *size);
    // Returns once every rank has called it.
    void (*finish)(void);
} rank_transport;

extern const rank_transport rosehip_rank_transport;
