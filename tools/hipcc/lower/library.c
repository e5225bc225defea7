// The bitcode libraries in the tree.
#include "lower/library.h"

#include "support/files.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

#define PREFIX "__rh_"

static const char maths_intrinsics[] =
    "llvm.sin.* llvm.cos.* llvm.tan.* llvm.asin.* llvm.acos.* llvm.atan.* llvm.sinh.* llvm.cosh.* "
    "llvm.tanh.* llvm.exp.* llvm.exp2.* llvm.exp10.* llvm.log.* llvm.log2.* llvm.log10.* "
    "llvm.pow.* llvm.ldexp.* llvm.lround.* llvm.llround.* llvm.lrint.* llvm.llrint.*";

// Reads a function's body only when the linker asks for it.
static LLVMModuleRef open_library(const char *library) {
    const char *path = tree_path(text_format("lib/rosehip/%s.bc", library));
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module;
    char *error = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
        fail("cannot read '%s': %s", path, error);
    if (LLVMGetBitcodeModule2(buffer, &module))
        fail("'%s' is damaged", path);
    return module;
}

bool library_defines(const char *library, const char *function) {
    static map opened; // By the name's address, which is enough to open each only once or twice.
    if (!map_has(&opened, library))
        map_put(&opened, library, open_library(library));
    LLVMValueRef found = LLVMGetNamedFunction(map_get(&opened, library), function);
    return found != NULL && !LLVMIsDeclaration(found);
}

static bool needs_any(LLVMModuleRef module) {
    EACH_FUNCTION (function, module)
        if (LLVMIsDeclaration(function) && text_starts(ir_name(function), PREFIX))
            return true;
    return false;
}

static void offer(LLVMValueRef global, list *names) {
    const LLVMLinkage linkage = LLVMGetLinkage(global);
    if (LLVMIsDeclaration(global) || linkage == LLVMInternalLinkage ||
        linkage == LLVMPrivateLinkage || linkage == LLVMAppendingLinkage)
        return;
    LLVMSetLinkage(global, LLVMLinkOnceODRLinkage); // The linker skips those that nothing uses.
    list_add(names, text_format("%s", ir_name(global)));
}

void library_link(LLVMModuleRef module, const char *library) {
    if (!needs_any(module))
        return;
    LLVMModuleRef source = open_library(library);
    LLVMSetTarget(source, LLVMGetTarget(module));
    LLVMSetDataLayout(source, LLVMGetDataLayoutStr(module));
    list names = {0};
    EACH_FUNCTION (function, source)
        offer(function, &names);
    EACH_VARIABLE (variable, source)
        offer(variable, &names);
    if (LLVMLinkModules2(module, source))
        fail("cannot link %s", library);
    EACH (const char *, name, &names) {
        LLVMValueRef linked = LLVMGetNamedFunction(module, name);
        linked = linked != NULL ? linked : LLVMGetNamedGlobal(module, name);
        if (linked != NULL && LLVMGetLinkage(linked) == LLVMLinkOnceODRLinkage)
            ir_make_internal(linked);
    }
}

bool library_lacks_type(const char *name) {
    return text_among(name, maths_intrinsics) && strstr(name, ".f32") == NULL &&
           strstr(name, ".f64") == NULL;
}

const char *library_maths_name(LLVMValueRef function) {
    const char *name = ir_name(function);
    if (!LLVMIsDeclaration(function) || text_starts(name, "__"))
        return NULL;
    if (text_among(name, maths_intrinsics)) {
        name += strlen("llvm.");
        name =
            text_format("%.*s%s", (int)strcspn(name, "."), name, strstr(name, ".f32") ? "f" : "");
    }
    name = text_format(PREFIX "%s", name);
    return library_defines(LIBRARY_PTX_MATHS, name) ? name : NULL;
}

void library_redirect_maths(LLVMModuleRef module) {
    EACH_FUNCTION (function, module) {
        const char *name = library_maths_name(function);
        if (name != NULL)
            ir_redirect(function, name);
    }
}
