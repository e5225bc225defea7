add_library(rh_alloc STATIC handles.c heap.c intervals.c ranges.c shard.c span.c)
target_link_libraries(rh_alloc PUBLIC rh_base)
