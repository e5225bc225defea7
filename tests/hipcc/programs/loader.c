// usage: loader LIBRARY
// Loads, uses and unloads a library that holds kernels, twice over.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    for (int round = 0; round < 2 && count == 2; round++) {
        void *library = dlopen(arguments[1], RTLD_NOW);
        void *symbol = library == NULL ? NULL : dlsym(library, "callee_bias");
        if (symbol == NULL)
            return puts(dlerror());
        int (*bias)(void);
        memcpy((void *)&bias, (const void *)&symbol, sizeof bias);
        printf("%d ", bias());
        dlclose(library);
    }
    return 0;
}
