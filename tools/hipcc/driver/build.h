// The steps from sources to what the command line asks for.
#pragma once

#include "driver/options.h"

void build(options *chosen);
