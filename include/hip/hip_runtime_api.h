// HIP's host interface, for C and C++. docs/compatibility.md says which calls are supported.
#pragma once

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "api/arrays.h"
#include "api/contexts.h"
#include "api/copies.h"
#include "api/devices.h"
#include "api/errors.h"
#include "api/events.h"
#include "api/graphs.h"
#include "api/interop.h"
#include "api/ipc.h"
#include "api/launch.h"
#include "api/managed.h"
#include "api/memory.h"
#include "api/modules.h"
#include "api/pools.h"
#include "api/runtime.h"
#include "api/streams.h"
#include "api/textures.h"
#include "api/virtual_memory.h"
#include "channel_descriptor.h"
#include "hip_version.h"

// These two come last: the first renames calls declared above, and the second must see that.
#include "api/per_thread.h"

#ifdef __cplusplus
#include "api/overloads.h"
#endif
