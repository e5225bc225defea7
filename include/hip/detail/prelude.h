// What hipcc puts ahead of every HIP source: the keywords, and the device's C and maths libraries.
// These must precede the standard headers, which capture the overloads that they can see.
#pragma once

#include <hip/hip_common.h>

#include <hip/detail/libc.h>
#include <hip/detail/maths.h>

#include <new>
