// The types of copies, arrays, pointers and texture resources, under the name that programs
// include.
#pragma once

#include "api/arrays.h"
#include "api/memory.h"
#include "api/modules.h"
#include "api/resources.h"
