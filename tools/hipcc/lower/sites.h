// Marks where a thread that runs alone has to let others run: the sites at which the lanes of a
// warp meet, numbered in program order, and the places where it may be polling.
#pragma once

#include "lower/program.h"

// Inlines the functions that have sites, since a site's number must tell one call from another.
void sites_mark(const program *self);
