// Results as one HTML page that needs no other file and runs no script.
#pragma once

#include <stdio.h>

#include "results/results.h"

rh_status page_write(const results *all, FILE *page);
