// Reads and writes the values of options.
#include "common/values.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"
#include "base/util.h"
#include "common/command.h"

// Beyond any device's memory, and far from overflowing when multiplied by a count.
#define LARGEST_SIZE (1024 * RH_GIB)
#define RANGE_STEP 4
#define BLANKS " \t\r\n"
#define LONGEST_SECONDS (365 * 24 * 3600.0)

static char *trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

rh_status list_for_each(const char *text, item_fn *take, void *context) {
    char *const copy = command_allocate(strlen(text) + 1, 1);
    memcpy(copy, text, strlen(text) + 1);
    rh_status status = RH_OK;
    for (char *rest = copy; rest != NULL && status == RH_OK;) {
        char *item = trim(strsep(&rest, ","));
        status = *item == '\0' ? rh_fail(RH_BAD_ARGUMENT, "'%s' has an empty item", text)
                               : take(item, context);
    }
    free(copy);
    return status;
}

static rh_status list_append(value_list *list, uint64_t value) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == value)
            return RH_OK;
    if (list->count == LIST_CAPACITY)
        return rh_fail(RH_BAD_ARGUMENT, "more than %d values", LIST_CAPACITY);
    list->items[list->count++] = value;
    return RH_OK;
}

static bool is_blank(const char *text) {
    return text[strspn(text, BLANKS)] == '\0';
}

rh_status parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[strspn(text, BLANKS)]) || !is_blank(end) || errno != 0 ||
        *number < least || *number > most)
        return rh_fail(RH_BAD_ARGUMENT, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64,
                       text, least, most);
    return RH_OK;
}

static rh_status take_numbers(char *item, void *list) {
    char *dash = strchr(item + 1, '-');
    if (dash != NULL)
        *dash = '\0';
    uint64_t first = 0;
    uint64_t last = 0;
    RH_TRY(parse_number(item, 0, INT_MAX, &first));
    RH_TRY(parse_number(dash != NULL ? dash + 1 : item, first, INT_MAX, &last));
    while (first <= last)
        RH_TRY(list_append(list, first++));
    return RH_OK;
}

rh_status parse_numbers(const char *text, value_list *list) {
    return list_for_each(text, take_numbers, list);
}

rh_status parse_size(const char *text, uint64_t *size) {
    size_t parsed = 0;
    if (rh_size_parse(text, &parsed) != RH_OK)
        return RH_BAD_ARGUMENT;
    if (parsed == 0 || parsed > LARGEST_SIZE)
        return rh_fail(RH_BAD_ARGUMENT, "the size '%s' is not from 1 byte to %s", text,
                       format_size(LARGEST_SIZE).text);
    *size = parsed;
    return RH_OK;
}

static rh_status take_sizes(char *item, void *list) {
    // It would be the end of a size such as 1,048,576.
    if (item[0] == '0' && isdigit((unsigned char)item[1]))
        return rh_fail(RH_BAD_ARGUMENT, "'%s' starts with 0: a comma separates sizes", item);
    char *dots = strstr(item, "..");
    if (dots != NULL)
        *dots = '\0';
    uint64_t first = 0;
    uint64_t last = 0;
    RH_TRY(parse_size(item, &first));
    RH_TRY(parse_size(dots != NULL ? dots + 2 : item, &last));
    if (first > last)
        return rh_fail(RH_BAD_ARGUMENT, "the range from %s ends below its start", item);
    for (uint64_t size = first; size < last; size *= RANGE_STEP)
        RH_TRY(list_append(list, size));
    return list_append(list, last);
}

// "65,536" and "1,5M" are one size to some users, and two to others.
static bool is_ambiguous(const char *text) {
    static const char *const shapes[] = {"[1-9]?([0-9])?([0-9]),[0-9][0-9][0-9]*([ a-zA-Z])",
                                         "[0-9],[0-9]?([0-9])+([ a-zA-Z])"};
    return fnmatch(shapes[0], text, FNM_EXTMATCH) == 0 ||
           fnmatch(shapes[1], text, FNM_EXTMATCH) == 0;
}

rh_status parse_sizes(const char *text, value_list *list) {
    if (is_ambiguous(text))
        return rh_fail(RH_BAD_ARGUMENT,
                       "'%s' could be one size or two: a comma separates sizes, so write one as "
                       "65536 or 1.5M, and two with a space after the comma",
                       text);
    return list_for_each(text, take_sizes, list);
}

// Takes the letters at `*text`, and gives the seconds in that unit or 0.
static double take_time_unit(const char **text) {
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"ms", 1e-3},
                 {"?(s|sec?(ond)?(s))", 1},
                 {"m?(in?(ute)?(s))", 60},
                 {"h?(?(ou)r?(s))", 3600},
                 {"d?(ay?(s))", 24 * 3600}};
    char name[16] = "";
    int length = 0;
    (void)sscanf(*text, " %15[a-zA-Z]%n", name, &length);
    *text += length;
    for (size_t i = 0; i < RH_COUNT(units); i++)
        if (fnmatch(units[i].names, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return length > 0 || is_blank(*text) ? units[i].seconds : 0;
    return 0;
}

rh_status parse_duration(const char *text, double *seconds) {
    bool sound = true;
    *seconds = 0;
    for (const char *rest = text; sound && !is_blank(rest);) {
        char *end = NULL;
        const double number = strtod(rest, &end);
        // In "1h30" the second number is no more seconds than minutes.
        sound = end != rest && number >= 0 && (rest == text || !is_blank(end));
        rest = end;
        const double unit = take_time_unit(&rest);
        sound &= unit > 0;
        *seconds += number * unit;
    }
    if (sound && *seconds > 0 && *seconds <= LONGEST_SECONDS)
        return RH_OK;
    return rh_fail(RH_BAD_ARGUMENT, "'%s' is not a time such as 30s, 10m or 1h30m, up to a year",
                   text);
}

rh_status parse_percentage(const char *text, double *fraction) {
    char *end = NULL;
    *fraction = strtod(text, &end) / 100;
    const char *sign = end + strspn(end, BLANKS);
    if (end != text && is_blank(sign + (*sign == '%')) && *fraction >= 0 && isfinite(*fraction))
        return RH_OK;
    return rh_fail(RH_BAD_ARGUMENT, "'%s' is not a percentage such as 10 or 2.5%%", text);
}

short_text format_size(uint64_t size) {
    static const char *const suffixes[] = {"", "K", "M", "G", "T"};
    size_t power = 0;
    for (; size != 0 && size % RH_KIB == 0 && power + 1 < RH_COUNT(suffixes); power++)
        size /= RH_KIB;
    short_text out;
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%s", size, suffixes[power]);
    return out;
}

short_text format_figure(double value) {
    const double digits = value > 0 ? 2 - floor(log10(value * 1.0005)) : 0;
    short_text out;
    snprintf(out.text, sizeof out.text, "%.*f", (int)fmin(fmax(digits, 0), 4), value);
    return out;
}

value_list list_of_first(size_t count) {
    value_list list = {.count = rh_min(count, LIST_CAPACITY)};
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = i;
    return list;
}
