// Rounding to an integer, for both targets. Clang's builtins of these names become calls to them.
#include "common.h"

#define TO_INTEGER(name, Real, f)            \
    long __rh_l##name##f(Real x) {           \
        return (long)__builtin_##name##f(x); \
    }                                        \
    long long __rh_ll##name##f(Real x) {     \
        return __rh_l##name##f(x);           \
    }

TO_INTEGER(rint, double, )
TO_INTEGER(rint, float, f)
TO_INTEGER(round, double, )
TO_INTEGER(round, float, f)
