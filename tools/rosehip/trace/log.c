// Checks the log's records, and names them.
#include "trace/log.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "common/memory.h"
#include "common/text.h"

// From the C++ library, whose header is not C.
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

size_t log_count(const rh_trace_log *log) {
    return rh_min(log->record_count, RH_TRACE_RECORDS);
}

rh_trace_type log_read(const rh_trace_log *log, size_t index, rh_trace_entry *entry) {
    const uint32_t type = log->records[index].type;
    *entry = log->records[index].entry;
    const bool sound = type <= RH_TRACE_WORK && entry->start <= entry->end &&
                       entry->from <= RH_TRACE_DEVICE && entry->to <= RH_TRACE_DEVICE &&
                       entry->name < RH_TRACE_NAME_BYTES;
    return sound ? (rh_trace_type)type : RH_TRACE_UNWRITTEN;
}

const char *log_memory_name(uint8_t memory) {
    static const memory_kind kinds[] = {
        [RH_TRACE_PAGEABLE] = KIND_PAGEABLE,     [RH_TRACE_PINNED] = KIND_PINNED,
        [RH_TRACE_REGISTERED] = KIND_REGISTERED, [RH_TRACE_MANAGED] = KIND_MANAGED,
        [RH_TRACE_DEVICE] = KIND_DEVICE,
    };
    return kind_name(kinds[memory]);
}

entry_name log_name(const rh_trace_log *log, rh_trace_type type, const rh_trace_entry *entry) {
    entry_name name;
    if (type == RH_TRACE_WORK && entry->act == RH_ACT_COPY) {
        text_set(name.text, sizeof name.text, "copy %s>%s", log_memory_name(entry->from),
                 log_memory_name(entry->to));
    } else if (type == RH_TRACE_WORK && entry->act == RH_ACT_FILL) {
        text_set(name.text, sizeof name.text, "fill %s", log_memory_name(entry->to));
    } else {
        char *stored = strndup(log->names + entry->name, RH_TRACE_NAME_BYTES - entry->name);
        const bool mangled = stored != NULL && strncmp(stored, "_Z", 2) == 0;
        char *plain = mangled ? __cxa_demangle(stored, NULL, NULL, NULL) : NULL;
        const char *text = plain != NULL ? plain : stored;
        text_set(name.text, sizeof name.text, "%s", text != NULL && *text != '\0' ? text : "?");
        free(plain);
        free(stored);
    }
    return name;
}
