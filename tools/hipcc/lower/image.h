// Writes the tables of kernel/image.h and kernel/cpu_code.h. They lie in several objects.
#pragma once

#include "lower/program.h"

// The tables of rh_vector_kernels: one for whole groups in each instruction set, and the ragged
// one.
typedef enum {
    FORM_AVX2 = RH_ISA_AVX2,
    FORM_AVX512 = RH_ISA_AVX512,
    FORM_RAGGED,
    VECTOR_FORMS
} vector_form;

// Adds the image itself to the program's module, and the symbols that the host objects expect.
// `entries` has each kernel's rh_entry_fn.
void image_define(const program *self, const list *entries, LLVMValueRef initialiser,
                  bool has_vectors);
void image_define_ptx(const program *self, LLVMModuleRef module, const char *ptx);
// `kernels` has one of image_vector_kernel for each.
void image_define_vectors(const program *self, LLVMModuleRef module, vector_form form,
                          const list *kernels);
// The entry is NULL for a kernel that has no vector code.
LLVMValueRef image_vector_kernel(LLVMValueRef entry, rh_vector_kernel facts);
