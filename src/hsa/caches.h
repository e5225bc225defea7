// The data caches of agents.
#pragma once

#include "core/device.h"

#define RH_CACHE_LEVELS 4

// Levels count from 1. Gives 0 where the agent has no such cache, or does not tell.
uint32_t rh_cache_bytes(const rh_device *device, uint32_t level);
