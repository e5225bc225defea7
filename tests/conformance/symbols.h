// A kernel and a variable, for the calls that take one by its address.
#pragma once

#define TEST_VARIABLE_BYTES 2048
#define TEST_KERNEL_SHARED_BYTES 256
#define TEST_KERNEL_MAX_THREADS 256

// copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch) has a block for each
// row, and a thread for each byte.
extern const void *test_kernel, *test_variable;
