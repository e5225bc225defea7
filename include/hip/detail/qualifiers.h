/* How the kernel-language headers qualify their own functions. */
#pragma once

// `nodebug` makes a debugger or a sanitizer name the user's line, and not a line of these headers.
#if defined(__HIP__)
#define __RH_DEVICE inline __attribute__((device, always_inline, nodebug))
#define __RH_ANYWHERE inline __attribute__((host, device, always_inline, nodebug))
#else
#define __RH_ANYWHERE inline
#endif

// Programs define for themselves what some release of ROCm lacks, and a template gives way to them.
#define __RH_REPLACEABLE template <typename = void>
