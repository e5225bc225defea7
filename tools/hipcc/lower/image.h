// Writes the tables of kernel/image.h and kernel/cpu_code.h. They lie in several objects.
#pragma once

#include "lower/program.h"

// Adds the image itself to the program's module, and the symbols that the host objects expect.
// `entries` has each kernel's rh_entry_fn.
void image_define(const program *self, const list *entries, LLVMValueRef initialiser,
                  bool has_vectors);
void image_define_ptx(const program *self, LLVMModuleRef module, const char *ptx);
// `kernels` has one of image_vector_kernel for each.
void image_define_vectors(const program *self, LLVMModuleRef module, rh_vector_isa isa,
                          const list *kernels);
// The entry is NULL for a kernel that has no vector code.
LLVMValueRef image_vector_kernel(LLVMValueRef entry, uint32_t lanes, uint64_t frame_bytes);
