// Loads and stores with cache hints. The hints are dropped: each target's defaults serve.
#pragma once

#include <hip/detail/qualifiers.h>

// clang-format off
template <typename T> __RH_DEVICE T __ldg(const T *address) { return *address; }
template <typename T> __RH_DEVICE T __ldca(const T *address) { return *address; }
template <typename T> __RH_DEVICE T __ldcg(const T *address) { return *address; }
template <typename T> __RH_DEVICE T __ldcs(const T *address) { return *address; }
template <typename T> __RH_DEVICE T __ldlu(const T *address) { return *address; }
template <typename T> __RH_DEVICE void __stwb(T *address, T value) { *address = value; }
template <typename T> __RH_DEVICE void __stcg(T *address, T value) { *address = value; }
template <typename T> __RH_DEVICE void __stcs(T *address, T value) { *address = value; }
// clang-format on
