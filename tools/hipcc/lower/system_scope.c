#include "lower/system_scope.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define ENTRY ".visible .entry "
#define ATOMIC "atom."
// The mangled names of the headers' atomics, which are templates, and of their helpers.
#define HEADER_ATOMICS "@(_Z+([0-9])@(a|safeA|unsafeA)tomic[A-Z]+([A-Za-z_])IvE|_ZN4__rh)*"

static bool updates_atomically(LLVMValueRef function) {
    const list instructions = ir_instructions(function);
    EACH (LLVMValueRef, instruction, &instructions)
        if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
            return true;
    return false;
}

// The headers' names give their scope. A builtin that a program calls may have asked for any.
static bool needs_system_scope(LLVMValueRef function) {
    if (fnmatch(HEADER_ATOMICS, ir_name(function), FNM_EXTMATCH) == 0)
        return strstr(ir_name(function), "_systemIvE") != NULL;
    return updates_atomically(function);
}

list system_scope_kernels(const program *self) {
    map wide = {0};
    EACH_FUNCTION (function, self->module)
        if (needs_system_scope(function))
            map_add(&wide, function);
    map names = {0};
    EACH (const kernel *, each, &self->kernels)
        EACH (LLVMValueRef, global, &each->reach)
            if (map_has(&wide, global))
                map_add(&names, each->info.ptx_name);
    return names.keys;
}

static bool begins_one_of(const char *line, const list *kernels) {
    EACH (const char *, name, kernels)
        if (text_starts(line, text_format(ENTRY "%s(", name)))
            return true;
    return false;
}

const char *system_scope_widen(const char *ptx, const list *kernels) {
    if (kernels->count == 0)
        return ptx;
    char *const result = NEW(char, 2 * strlen(ptx) + 1);
    char *out = result;
    bool widens = false;
    const list lines = text_split(ptx, "\n");
    EACH (const char *, line, &lines) {
        if (text_starts(line, ENTRY))
            widens = begins_one_of(line, kernels);
        else if (text_starts(line, ".func"))
            widens = true; // One of the kernels may call it.
        const char *text = line + strspn(line, " \t");
        if (widens && text_starts(text, ATOMIC))
            out += sprintf(out, "\t" ATOMIC "sys.%s\n", text + strlen(ATOMIC));
        else
            out += sprintf(out, "%s\n", line);
    }
    return result;
}
