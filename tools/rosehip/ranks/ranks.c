// Joins an MPI job when started in one, and carries results to rank 0 in the file format.
#include "ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/machine.h"
#include "common/tree.h"
#include "results/json.h"

rank_place ranks = {.count = 1};

static const rank_transport *transport;

rh_status ranks_start(void) {
    const char *size = getenv("OMPI_COMM_WORLD_SIZE");
    if (size == NULL || strcmp(size, "1") == 0)
        return RH_OK;
    void *found = NULL;
    const rh_status status = tree_load_plug_in("mpi", "rosehip_rank_transport", &found);
    if (status != RH_OK)
        return command_fail_in(status, "running under mpirun needs a rosehip built with Open MPI");
    transport = found;
    transport->start(&ranks);
    return RH_OK;
}

rh_status ranks_pick_device(value_list *devices) {
    if (ranks.count == 1)
        return RH_OK;
    if ((size_t)ranks.local_rank >= devices->count)
        return rh_fail(RH_NO_DEVICE,
                       "rank %d has no device: its host has more ranks than devices (%zu)",
                       ranks.rank, devices->count);
    devices->items[0] = devices->items[ranks.local_rank];
    devices->count = 1;
    return RH_OK;
}

void ranks_add_failure(results *all, const char *workload, const char *reason) {
    result_run *run = results_add_run(all);
    FACT_SET(run, HOST, "%s", machine_host_name().text);
    run_add_failure(run, SIDE_ROSEHIP, workload, "start", reason);
}

static void send_results(const results *all) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream != NULL) {
        results_write_json(all, stream);
        fclose(stream);
    }
    transport->send_to_first(text, size);
    free(text);
}

static rh_status receive_results(int rank, results *all) {
    char name[48];
    snprintf(name, sizeof name, "the result of rank %d", rank);
    size_t size = 0;
    char *text = transport->receive(rank, &size);
    FILE *stream = fmemopen(text, size, "r");
    const rh_status status = stream != NULL ? results_read_json(stream, name, all)
                                            : rh_fail(RH_NO_MEMORY, "cannot read %s", name);
    if (stream != NULL)
        fclose(stream);
    free(text);
    return status;
}

rh_status ranks_gather(results *all) {
    if (ranks.rank > 0) {
        send_results(all);
        return RH_OK;
    }
    rh_status status = RH_OK;
    // After a failure the others must still be heard, or they would wait for ever.
    for (int rank = 1; rank < ranks.count; rank++)
        if (receive_results(rank, all) != RH_OK)
            status = RH_SYSTEM_ERROR;
    return status;
}

void ranks_finish(void) {
    fflush(stdout);
    if (transport != NULL)
        transport->finish();
}
