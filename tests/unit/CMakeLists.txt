# Tests of the lower layers by themselves, with no device.

rosehip_test(unit
    SOURCES batch.c box.c handles.c heap.c pages.c plan.c ranges.c runner.c settings.c strands.c
        threads.c
    LIBRARIES rh_copy rh_alloc rh_kernel rh_base)
