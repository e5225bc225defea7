#include "base/size.h"

#include "base/util.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#define SPACE " \t\r\n"
#define DIGITS "0123456789"
#define MAX_DECIMALS 9

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

// The unit that `text` holds, as a power of two; -1 when it holds anything else.
static int unit_shift(const char *text) {
    static const char *const units[][4] = {{"", "b", "byte", "bytes"}, {"k", "kb", "ki", "kib"},
                                           {"m", "mb", "mi", "mib"},   {"g", "gb", "gi", "gib"},
                                           {"t", "tb", "ti", "tib"},   {"p", "pb", "pi", "pib"}};
    text += strspn(text, SPACE);
    const size_t length = strcspn(text, SPACE);
    if (text[length + strspn(text + length, SPACE)] != '\0')
        return -1;
    for (int unit = 0; unit < (int)RH_COUNT(units); unit++)
        for (size_t spelling = 0; spelling < RH_COUNT(*units); spelling++)
            if (is_word(text, length, units[unit][spelling]))
                return 10 * unit;
    return -1;
}

rh_status rh_size_parse(const char *text, size_t *out) {
    const char *whole = text + strspn(text, SPACE);
    const size_t whole_digits = strspn(whole, DIGITS);
    const char *decimals = whole + whole_digits + (whole[whole_digits] == '.');
    const size_t decimal_digits = strspn(decimals, DIGITS);
    const int shift = unit_shift(decimals + decimal_digits);
    if (whole_digits + decimal_digits == 0 || shift < 0)
        return rh_fail(RH_BAD_ARGUMENT, "'%s' is not a size such as 4096, 512M or 1.5 GiB", text);
    if (decimal_digits > 0 && shift == 0)
        return rh_fail(RH_BAD_ARGUMENT, "'%s' has decimals but no unit such as K, M or G", text);

    // By hand, since strtod's decimal point follows the program's locale.
    long double value = 0;
    long double scale = 1;
    for (size_t i = 0; i < whole_digits; i++)
        value = value * 10 + (whole[i] - '0');
    for (size_t i = 0; i < decimal_digits && i < MAX_DECIMALS; i++) {
        value = value * 10 + (decimals[i] - '0');
        scale *= 10;
    }
    value = value * (long double)(UINT64_C(1) << shift) / scale;
    if (value > (long double)SIZE_MAX)
        return rh_fail(RH_BAD_ARGUMENT, "'%s' is more than 64 bits can count", text);
    *out = (size_t)value;
    return RH_OK;
}
