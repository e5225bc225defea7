// There is one device pass for all the names, so it gets the macros that they have in common.
#include "driver/architecture.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_FAMILY 6
#define LAST_WIDE_FAMILY 9
#define LAST_FAMILY 19

typedef struct {
    long family;               // The major version, or 0 for a name that is not an AMD GPU's.
    rh_architecture processor; // None for a name such as gfx9-generic.
} target;

static target parse(const char *name) {
    if (text_among(name, "sm_* native amdgcnspirv"))
        return (target){0};
    char *number = text_format("%s", text_starts(name, "gfx") ? name + strlen("gfx") : "");
    const size_t digits = strspn(number, "0123456789abcdef");
    target found = {0};
    if (strstr(number, "-generic") != NULL) {
        found.family = strtol(number, NULL, 10);
    } else if (digits > 2 && (number[digits] == '\0' || number[digits] == ':')) {
        const long version = strtol(number + digits - 2, NULL, 16);
        number[digits - 2] = '\0';
        found.family = strtol(number, NULL, 10);
        found.processor =
            (rh_architecture)((unsigned long)found.family << 8 | (unsigned long)version);
    }
    if (found.family < FIRST_FAMILY || found.family > LAST_FAMILY)
        fail("unknown architecture '%s': name one such as gfx90a or gfx1100", name);
    return found;
}

static list macros_of(target common) {
    list macros = {0};
    if (common.family != 0)
        list_add(&macros, text_format("-D__GFX%ld__=1", common.family));
    if (common.processor != RH_ARCHITECTURE_NONE) {
        const rh_architecture_text name = rh_architecture_name(common.processor);
        LIST_ADD(&macros, text_format("-D__%s__=1", name.text),
                 text_format("-D__amdgcn_processor__=\"%s\"", name.text));
    }
    return macros;
}

architecture_choice architecture_choose(const list *names) {
    if (names->count == 0)
        return (architecture_choice){0};
    target common = parse(names->items[0]);
    bool is_wide = true;
    EACH (const char *, name, names) {
        const target each = parse(name);
        is_wide &= each.family != 0 && each.family <= LAST_WIDE_FAMILY;
        if (each.family != common.family)
            common.family = 0;
        if (each.processor != common.processor)
            common.processor = RH_ARCHITECTURE_NONE;
    }
    // Build systems pass this one unasked, since devices report it: it keeps the portable paths.
    if (common.processor == RH_ARCHITECTURE_NARROW)
        common = (target){0};
    return (architecture_choice){is_wide, common.processor, macros_of(common)};
}
