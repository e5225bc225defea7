// Numbers, sizes and lists as users type them and read them.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

#define LIST_CAPACITY 256

typedef struct {
    uint64_t items[LIST_CAPACITY];
    size_t count;
} value_list;

typedef struct {
    char text[24];
} short_text;

// 0, 1, 2 and so on.
value_list list_of_first(size_t count);

typedef rh_status item_fn(char *item, void *context);

// Calls `take` with each item of a comma-separated list, without the blanks around it.
rh_status list_for_each(const char *text, item_fn *take, void *context);

rh_status parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number);
// Appends "0,2,4-7".
rh_status parse_numbers(const char *text, value_list *list);
rh_status parse_size(const char *text, uint64_t *size);
// Appends "4K,1M,64M..1G", where a range rises by a factor of 4.
rh_status parse_sizes(const char *text, value_list *list);
// Takes "90", "1.5s", "10 minutes" or "1h30m".
rh_status parse_duration(const char *text, double *seconds);
// Takes "10" or "2.5%".
rh_status parse_percentage(const char *text, double *fraction);

// The shortest exact form, which parse_size takes back: "256M", "100003".
short_text format_size(uint64_t size);
// Three significant digits, with no exponent.
short_text format_figure(double value);
