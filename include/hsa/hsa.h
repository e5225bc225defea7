// The HSA runtime API, version 1.1, with ROCm's values and layouts.
#pragma once

#include "detail/agents.h"
#include "detail/executables.h"
#include "detail/queues.h"
#include "detail/regions.h"
#include "detail/signals.h"
#include "detail/system.h"
