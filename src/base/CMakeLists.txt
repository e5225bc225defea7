find_package(Threads REQUIRED)

add_library(rh_base STATIC
    bell.c box.c bulk.c descriptors.c host.c jobs.c lock.c log.c mappings.c pages.c probe.c rows.c
    settings.c size.c status.c tasks.c thread.c timer.c wait.c workers.c)
target_include_directories(rh_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rh_base PUBLIC Threads::Threads)
