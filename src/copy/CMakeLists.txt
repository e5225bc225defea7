add_library(rh_copy STATIC batch.c direct.c lane.c lanes.c plan.c snapshot.c staged.c staging.c strands.c)
target_link_libraries(rh_copy PUBLIC rh_alloc rh_backend)
