// Any text is either refused as a size, or is one whose meaning its spacing and case do not change.
#include "base/size.h"
#include "fuzz/fuzz.h"

#include <ctype.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size), *respelled;
    FUZZ_CHECK(text != NULL && asprintf(&respelled, " %s\r\n", text) > 0);
    for (char *letter = respelled; *letter != '\0'; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    size_t bytes = 0, again = 0;
    const rh_status status = rh_size_parse(text, &bytes);
    FUZZ_CHECK(rh_size_parse(respelled, &again) == status && again == bytes);
    if (status == RH_OK && text[strspn(text, "0123456789")] == '\0')
        FUZZ_CHECK(bytes == strtoull(text, NULL, 10));
    free(respelled);
    free(text);
    return 0;
}
