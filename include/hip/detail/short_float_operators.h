// The operators of a 16-bit float type, as macros that each such type expands.
// A float holds over twice their digits, so one operation in float, rounded again, is exact.
#pragma once

#include <hip/detail/qualifiers.h>

// clang-format off
#define __RH_COMPOUND_OPERATOR(Type, op)                                                          \
    friend __RH_ANYWHERE Type &operator op##=(Type &a, const Type &b) { return a = a op b; }
#define __RH_STEP_OPERATOR(Type, op, assign, one)                                                 \
    friend __RH_ANYWHERE Type &operator op(Type &a) { return a assign one; }                      \
    friend __RH_ANYWHERE Type operator op(Type &a, int) {                                         \
        const Type before = a;                                                                    \
        a assign one;                                                                             \
        return before;                                                                            \
    }
#define __RH_OPERATORS(Type, ARITHMETIC, COMPARISON, one)                                         \
    ARITHMETIC(Type, +) ARITHMETIC(Type, -) ARITHMETIC(Type, *) ARITHMETIC(Type, /)               \
    COMPARISON(Type, ==) COMPARISON(Type, <) COMPARISON(Type, <=) COMPARISON(Type, >)             \
    COMPARISON(Type, >=)                                                                          \
    __RH_COMPOUND_OPERATOR(Type, +) __RH_COMPOUND_OPERATOR(Type, -)                               \
    __RH_COMPOUND_OPERATOR(Type, *) __RH_COMPOUND_OPERATOR(Type, /)                               \
    __RH_STEP_OPERATOR(Type, ++, +=, one) __RH_STEP_OPERATOR(Type, --, -=, one)                   \
    friend __RH_ANYWHERE bool operator!=(const Type &a, const Type &b) { return !(a == b); }      \
    friend __RH_ANYWHERE Type operator+(const Type &a) { return a; }

// For the body of a class that converts to and from float.
#define __RH_SCALAR_ARITHMETIC(Type, op)                                                          \
    friend __RH_ANYWHERE Type operator op(const Type &a, const Type &b) {                         \
        return Type(static_cast<float>(a) op static_cast<float>(b));                              \
    }
#define __RH_SCALAR_COMPARISON(Type, op)                                                          \
    friend __RH_ANYWHERE bool operator op(const Type &a, const Type &b) {                         \
        return static_cast<float>(a) op static_cast<float>(b);                                    \
    }
#define __RH_SCALAR_OPERATORS(Type)                                                               \
    __RH_OPERATORS(Type, __RH_SCALAR_ARITHMETIC, __RH_SCALAR_COMPARISON, Type(1.0F))              \
    friend __RH_ANYWHERE Type operator-(const Type &a) { return Type(-static_cast<float>(a)); }

// For the body of a class with members x and y. A comparison must hold for both.
#define __RH_PAIR_ARITHMETIC(Type, op)                                                            \
    friend __RH_ANYWHERE Type operator op(const Type &a, const Type &b) {                         \
        return Type(a.x op b.x, a.y op b.y);                                                      \
    }
#define __RH_PAIR_COMPARISON(Type, op)                                                            \
    friend __RH_ANYWHERE bool operator op(const Type &a, const Type &b) {                         \
        return a.x op b.x && a.y op b.y;                                                          \
    }
#define __RH_PAIR_OPERATORS(Type)                                                                 \
    __RH_OPERATORS(Type, __RH_PAIR_ARITHMETIC, __RH_PAIR_COMPARISON, Type(1.0F, 1.0F))            \
    friend __RH_ANYWHERE Type operator-(const Type &a) { return Type(-a.x, -a.y); }
// clang-format on
