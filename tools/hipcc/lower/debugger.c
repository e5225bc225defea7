// Tells a debugger where threadIdx and its kin are.
#include "lower/debugger.h"

#include "lower/program.h"

#include <string.h>

enum { DW_ATE_UNSIGNED = 0x07, DW_OP_DEREF = 0x06 };

#define AXES 3
#define AXIS_BITS 32

static LLVMMetadataRef describe_type(LLVMDIBuilderRef debug, LLVMMetadataRef file) {
    LLVMMetadataRef number = LLVMDIBuilderCreateBasicType(debug, IR_TEXT("unsigned int"), AXIS_BITS,
                                                          DW_ATE_UNSIGNED, LLVMDIFlagZero);
    LLVMMetadataRef members[AXES];
    for (uint64_t i = 0; i < AXES; i++)
        members[i] = LLVMDIBuilderCreateMemberType(debug, file, &"xyz"[i], 1, file, 0, AXIS_BITS, 0,
                                                   i * AXIS_BITS, LLVMDIFlagZero, number);
    return LLVMDIBuilderCreateStructType(debug, file, IR_TEXT(""), file, 0, AXES * AXIS_BITS, 0,
                                         LLVMDIFlagZero, NULL, members, AXES, 0, NULL, IR_TEXT(""));
}

void debugger_track_indices(LLVMValueRef enter) {
    LLVMModuleRef module = LLVMGetGlobalParent(enter);
    LLVMDIBuilderRef debug = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(debug, IR_TEXT("<built-in>"), IR_TEXT(""));
    LLVMMetadataRef unit = LLVMDIBuilderCreateCompileUnit(
        debug, LLVMDWARFSourceLanguageC_plus_plus_14, file, IR_TEXT("hipcc"), false, IR_TEXT(""), 0,
        IR_TEXT(""), LLVMDWARFEmissionFull, 0, false, false, IR_TEXT(""), IR_TEXT(""));
    LLVMMetadataRef type = describe_type(debug, file);
    ir_build_at_entry(enter);
    for (size_t i = 0; i < INDEX_VARIABLE_COUNT; i++) {
        const char *name = index_variables[i].variable;
        // A debugger picks any one variable of a name, so a binary's images share each pointer.
        LLVMValueRef pointer =
            LLVMAddGlobal(module, ir_pointer_type(), text_format("__rh_debug_%s", name));
        LLVMSetInitializer(pointer, LLVMConstNull(ir_pointer_type()));
        LLVMSetThreadLocal(pointer, true);
        LLVMSetLinkage(pointer, LLVMWeakAnyLinkage);
        LLVMSetVisibility(pointer, LLVMHiddenVisibility);
        LLVMBuildStore(builder, ir_offset(LLVMGetParam(enter, 0), index_variables[i].block_offset),
                       pointer);
        LLVMMetadataRef place = LLVMDIBuilderCreateExpression(debug, (uint64_t[]){DW_OP_DEREF}, 1);
        LLVMGlobalSetMetadata(pointer, LLVMGetMDKindID(IR_TEXT("dbg")),
                              LLVMDIBuilderCreateGlobalVariableExpression(
                                  debug, unit, name, strlen(name), IR_TEXT(""), file, 0, type,
                                  false, place, NULL, 0));
    }
    LLVMDIBuilderFinalize(debug);
}
