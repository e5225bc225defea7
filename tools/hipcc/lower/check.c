// Refuses device code that cannot run on both targets.
#include "lower/check.h"

#include "lower/library.h"
#include "lower/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_refuse(LLVMValueRef place, const char *message) {
    unsigned length = 0;
    const bool has_line = LLVMIsAInstruction(place) || LLVMIsAGlobalObject(place);
    const char *file = has_line ? LLVMGetDebugLocFilename(place, &length) : NULL;
    if (length == 0)
        fail("%s", message);
    fprintf(stderr, "%.*s:%u: error: %s\n", (int)length, file, LLVMGetDebugLocLine(place), message);
    _exit(EXIT_FAILURE);
}

bool check_is_supplied(LLVMValueRef global) {
    const char *name = ir_name(global);
    if (!LLVMIsAFunction(global))
        return ir_space(global) == SPACE_SHARED || program_index_variable(global) != NULL;
    return text_among(name, "llvm.* vprintf __ubsan_handle_* " ABSENT_VIRTUALS) ||
           library_defines(LIBRARY_PTX, name) || library_defines(LIBRARY_PTX_MATHS, name) ||
           library_maths_name(global) != NULL;
}

// An instruction that uses the value, or failing that a variable.
static LLVMValueRef first_use(LLVMValueRef value) {
    LLVMValueRef found = NULL;
    const list users = ir_users(value);
    EACH (LLVMValueRef, user, &users) {
        LLVMValueRef place =
            LLVMIsAInstruction(user) || LLVMIsAGlobalValue(user) ? user : first_use(user);
        found = place != NULL ? place : found;
    }
    return found;
}

static void check_defined(LLVMValueRef global) {
    LLVMValueRef use = LLVMIsDeclaration(global) ? first_use(global) : NULL;
    if (use == NULL)
        return;
    const char *name = ir_name(global);
    if (text_starts(name, "llvm.nvvm."))
        check_refuse(use, text_format("NVIDIA's builtin '%s' cannot run on the CPU", name));
    if (library_lacks_type(name) ||
        text_among(name, "llvm.canonicalize.* llvm.powi.* llvm.frexp.* llvm.returnaddress "
                         "llvm.frameaddress.*"))
        check_refuse(use, text_format("the builtin behind '%s' cannot run on NVIDIA", name));
    if (check_is_supplied(global))
        return;
    check_refuse(use, text_format("'%s' is not defined in device code; if another file defines "
                                  "it, compile and link with -fgpu-rdc",
                                  ir_plain_name(name)));
}

static void check_assembly(LLVMValueRef call) {
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    if (strspn(text, " \t\n") < length)
        check_refuse(call,
                     text_format("inline assembly cannot run on both the CPU and NVIDIA: '%.*s'",
                                 (int)strcspn(text, "\n"), text));
}

static bool is_long_double(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMFP128TypeKind;
}

static bool computes_long_double(LLVMValueRef instruction) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    const bool computes = LLVMIsABinaryOperator(instruction) || opcode == LLVMFCmp ||
                          (LLVMIsACastInst(instruction) && opcode != LLVMBitCast);
    return computes &&
           (is_long_double(instruction) || is_long_double(LLVMGetOperand(instruction, 0)));
}

void check_module(LLVMModuleRef module) {
    EACH_FUNCTION (function, module)
        check_defined(function);
    EACH_VARIABLE (global, module)
        check_defined(global);
    const list instructions = ir_module_instructions(module);
    EACH (LLVMValueRef, instruction, &instructions) {
        if (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            check_assembly(instruction);
        if (ir_address_of(instruction) != NULL && ir_is_atomic(instruction) &&
            ir_access_size(instruction) > sizeof(uint64_t))
            check_refuse(instruction,
                         "an atomic operation in device code may take at most 8 bytes");
        if (computes_long_double(instruction))
            check_refuse(instruction,
                         "device code cannot compute with 'long double'; use 'double'");
    }
}
