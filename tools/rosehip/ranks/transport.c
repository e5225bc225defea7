// The plug-in that talks to MPI. Its waits sleep: MPI's own would spin, and slow down the ranks
// of the same host that are still measuring.
#include "ranks/transport.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

#define POLL_MICROSECONDS 20000

static void start(rank_place *place) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place->count);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place->rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &place->local_rank);
    MPI_Comm_free(&host);
}

static void sleep_until(MPI_Request *request) {
    int done = 0;
    while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        usleep(POLL_MICROSECONDS);
}

static void send_to_first(const char *text, size_t size) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(text, (int)size, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    sleep_until(&request);
}

static char *receive(int rank, size_t *size) {
    MPI_Status status;
    int arrived = 0;
    while (MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &arrived, &status) == MPI_SUCCESS && !arrived)
        usleep(POLL_MICROSECONDS);
    int count = 0;
    MPI_Get_count(&status, MPI_CHAR, &count);
    char *text = malloc((size_t)count);
    if (text == NULL)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Recv(text, count, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    *size = (size_t)count;
    return text;
}

static void finish(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    sleep_until(&request);
    MPI_Finalize();
}

const rank_transport rosehip_rank_transport = {start, send_to_first, receive, finish};
