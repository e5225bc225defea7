# The checker stands on the core, and is part of its library so that any program can be checked.
target_sources(rosehip_core PRIVATE
    analysis.c bytes.c calls.c check.c footprint.c guards.c host.c kernels.c order.c quarantine.c
    records.c report.c state.c)
