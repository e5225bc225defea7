// AMD's extensions to the HSA runtime API, with ROCm's values and layouts.
#pragma once

#define HSA_AMD_INTERFACE_VERSION_MAJOR 1
#define HSA_AMD_INTERFACE_VERSION_MINOR 11

#include "detail/amd_agents.h"
#include "detail/amd_copies.h"
#include "detail/amd_driver.h"
#include "detail/amd_memory.h"
#include "detail/amd_signals.h"
#include "detail/amd_virtual_memory.h"
#include "hsa.h"
