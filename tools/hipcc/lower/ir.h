// Short ways to say what LLVM's C API makes long. Everything lives in LLVM's global context.
#pragma once

#include "support/map.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

// NVPTX's address spaces. x86 treats them all as its one.
enum { SPACE_GENERIC = 0, SPACE_GLOBAL = 1, SPACE_SHARED = 3, SPACE_CONSTANT = 4 };

// Of one load or store on NVIDIA.
#define WIDEST_ACCESS_BYTES 16

// A string literal as the two arguments that LLVM wants.
#define IR_TEXT(literal) literal, sizeof(literal) - 1

#define EXTREMUM_CALLS "llvm.minnum.* llvm.maxnum.* llvm.smin.* llvm.smax.* llvm.umin.* llvm.umax.*"

// The one builder.
extern LLVMBuilderRef builder;

#define EACH_BLOCK(name, function)                                                  \
    for (LLVMBasicBlockRef name = LLVMGetFirstBasicBlock(function); (name) != NULL; \
         (name) = LLVMGetNextBasicBlock(name))
#define EACH_IN_BLOCK(name, block)                                           \
    for (LLVMValueRef name = LLVMGetFirstInstruction(block); (name) != NULL; \
         (name) = LLVMGetNextInstruction(name))
#define EACH_FUNCTION(name, module)                                        \
    for (LLVMValueRef name = LLVMGetFirstFunction(module); (name) != NULL; \
         (name) = LLVMGetNextFunction(name))
#define EACH_VARIABLE(name, module)                                      \
    for (LLVMValueRef name = LLVMGetFirstGlobal(module); (name) != NULL; \
         (name) = LLVMGetNextGlobal(name))

// Snapshots, which stay whole while the code changes.
list ir_instructions(LLVMValueRef function);
list ir_module_instructions(LLVMModuleRef module);
list ir_users(LLVMValueRef value);
// The calls of the function with this name, if there is one.
list ir_calls(LLVMModuleRef module, const char *name);

const char *ir_name(LLVMValueRef value);
// As the source spells it.
const char *ir_plain_name(const char *mangled);
void ir_set_name(LLVMValueRef value, const char *name);
unsigned ir_operand_count(LLVMValueRef value);
LLVMValueRef ir_function_of(LLVMValueRef instruction);
unsigned ir_parameter_index(LLVMValueRef parameter);
// The instruction itself, or the first after it that is no phi.
LLVMValueRef ir_after_phis(LLVMValueRef instruction);
// The name of the function that an instruction calls directly, or "".
const char *ir_callee_name(LLVMValueRef instruction);
// Whether the block calls one of these functions, as text_among reads them.
bool ir_block_calls(LLVMBasicBlockRef block, const char *names);
unsigned ir_space(LLVMValueRef pointer);
// What is left of a pointer without its offsets and casts.
LLVMValueRef ir_base_of(LLVMValueRef pointer);
bool ir_is_local(LLVMValueRef address);
// Whether an address is its first operand plus so many bytes, which are its second.
bool ir_is_constant_offset(LLVMValueRef address);
// What operand `index` of an address computation adds: itself times the scale, plus the offset.
typedef struct {
    uint64_t scale;
    uint64_t offset;
} index_step;
index_step ir_index_step(LLVMValueRef gep, unsigned index);
// For a constant too.
index_step ir_index_step_in(LLVMModuleRef module, LLVMValueRef gep, unsigned index);
// The pointer of a load, a store or an atomic, or NULL.
LLVMValueRef ir_address_of(LLVMValueRef instruction);
// The bytes that it touches. For a vector of six elements, ir_size would count eight.
uint64_t ir_access_size(LLVMValueRef access);
// What a call assumes of a pointer among its arguments; at least 1.
uint64_t ir_argument_alignment(LLVMValueRef call, unsigned index);
bool ir_is_division(LLVMOpcode opcode); // Or a remainder, of integers.
// An addition, or an `or` of values that have no bit in common.
bool ir_is_sum(LLVMValueRef value);
// Whether it is a sign extension, or one of zeros that could as well be.
bool ir_extends_sign(LLVMValueRef value);
bool ir_wants_less(LLVMIntPredicate predicate);
bool ir_is_volatile(LLVMValueRef instruction);
bool ir_is_atomic(LLVMValueRef access);
// Whether an access is volatile or atomic, and so may be meant to see other threads at work.
bool ir_is_watched(LLVMValueRef access);
bool ir_touches_no_memory(LLVMValueRef call);

uint64_t ir_size(LLVMModuleRef module, LLVMTypeRef type);
bool ir_is_vector(LLVMTypeRef type);
LLVMTypeRef ir_pointer_type(void);
LLVMValueRef ir_i32(uint64_t value);
LLVMValueRef ir_i64(uint64_t value);
// A private constant. ir_array takes constants of one type, and gives null for none.
LLVMValueRef ir_constant(LLVMModuleRef module, LLVMValueRef value);
LLVMValueRef ir_array(LLVMModuleRef module, const list *items);
#define IR_RECORD(...) ir_record((LLVMValueRef[]){__VA_ARGS__, NULL})
LLVMValueRef ir_record(LLVMValueRef *fields);
// A symbol that the objects of one image share. The first call declares it.
LLVMValueRef ir_shared_symbol(LLVMModuleRef module, const char *name);
void ir_define_shared_symbol(LLVMModuleRef module, const char *name, LLVMValueRef value);
void ir_make_internal(LLVMValueRef global);

// `place` is LLVMAttributeFunctionIndex, or 1 plus a parameter's index.
#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)
#define UNWIND_TABLES_ALWAYS 2 // A value of "uwtable".
unsigned ir_attribute_kind(const char *name);
// NULL if it has none of that name.
LLVMAttributeRef ir_attribute(LLVMValueRef function, LLVMAttributeIndex place, const char *name);
list ir_attributes(LLVMValueRef function, LLVMAttributeIndex place);
void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex place, const char *name,
                      uint64_t value);
void ir_remove_attribute(LLVMValueRef function, const char *name);
void ir_force_inline(LLVMValueRef function);

// These move the builder, and give it the line of the code there.
void ir_build_before(LLVMValueRef instruction);
void ir_build_at_entry(LLVMValueRef function);
// Appends a block, and leaves the builder where it is.
LLVMBasicBlockRef ir_new_block(LLVMValueRef function);
// Gives an empty function its first block, and moves the builder there.
void ir_begin(LLVMValueRef function);

// Calls a function by name, and declares it if need be.
#define IR_CALL(name, result, ...) ir_call(name, result, (LLVMValueRef[]){__VA_ARGS__, NULL})
LLVMValueRef ir_call(const char *name, LLVMTypeRef result, LLVMValueRef *arguments);
// Calls one of LLVM's intrinsics. `overloads` ends with NULL, and so does `arguments`.
#define INTRINSIC(name, type, ...) \
    ir_intrinsic(name, (LLVMTypeRef[]){type, NULL}, (LLVMValueRef[]){__VA_ARGS__, NULL})
LLVMValueRef ir_intrinsic(const char *name, LLVMTypeRef *overloads, LLVMValueRef *arguments);
// Calls the same one as the model does, for the type of the first argument.
LLVMValueRef ir_intrinsic_like(LLVMValueRef model, LLVMValueRef *arguments);
LLVMValueRef ir_offset(LLVMValueRef pointer, uint64_t bytes);
// Stack memory in the entry block of the function that is being built.
LLVMValueRef ir_local(LLVMTypeRef type);
// An address, a cast or arithmetic like the model, but with none of its promises.
LLVMValueRef ir_build_like(LLVMValueRef model, LLVMOpcode opcode, LLVMValueRef *operands);
// Inline assembly with no side effect, whose result has the type of its first operand.
// `operands` ends with NULL.
LLVMValueRef ir_assembly(const char *text, const char *constraints, LLVMValueRef *operands);
// The same value, through empty assembly that LLVM cannot see into.
LLVMValueRef ir_hide(LLVMValueRef value, const char *constraints);
// Says that a branch nearly always goes its first way.
void ir_expect(LLVMValueRef branch);
// LLVM assumes that a call cannot touch what a restrict pointer points to, but it knows that a
// fence can. This puts one on each side, which costs no instruction, and moves the builder.
void ir_keep_accesses_apart(LLVMValueRef call);
// Gives the old instruction's uses to the value, and erases it.
void ir_replace(LLVMValueRef old, LLVMValueRef value);
// Makes every use of a function one of the function with this name.
void ir_redirect(LLVMValueRef function, const char *name);
