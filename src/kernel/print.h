// A kernel's printf.
#pragma once

// The arguments are promoted as for a variadic call, and each is aligned to its size. Writes the
// text to stdout in one piece, and returns its length, or -1.
int rh_kernel_print(const char *format, const char *arguments);
