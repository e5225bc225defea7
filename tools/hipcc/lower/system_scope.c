#include "lower/system_scope.h"

#include <stdio.h>
#include <string.h>

#define ENTRY ".visible .entry "
#define ATOMIC "atom."

static bool is_system_atomic(LLVMValueRef global) {
    const char *name = ir_name(global);
    return strstr(name, "atomic") != NULL && strstr(ir_plain_name(name), "_system<void>(") != NULL;
}

list system_scope_kernels(const program *self) {
    map names = {0};
    EACH (const kernel *, each, &self->kernels)
        EACH (LLVMValueRef, global, &each->reach)
            if (is_system_atomic(global))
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
