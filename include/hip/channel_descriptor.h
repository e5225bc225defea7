// The channel format of a C++ type, for arrays of it.
#pragma once

#include "api/arrays.h"
#include "hip_vector_types.h" // Host programs count on getting these with the API.

#ifdef __cplusplus
extern "C++" {

namespace rosehip {

template <class T> struct channel_kind {
    static constexpr hipChannelFormatKind value = hipChannelFormatKindNone;
};
#define ROSEHIP_CHANNEL_KIND(T, kind)                                             \
    template <> struct channel_kind<T> {                                          \
        static constexpr hipChannelFormatKind value = hipChannelFormatKind##kind; \
    }
ROSEHIP_CHANNEL_KIND(char, Signed);
ROSEHIP_CHANNEL_KIND(signed char, Signed);
ROSEHIP_CHANNEL_KIND(short, Signed);
ROSEHIP_CHANNEL_KIND(int, Signed);
ROSEHIP_CHANNEL_KIND(long, Signed);
ROSEHIP_CHANNEL_KIND(unsigned char, Unsigned);
ROSEHIP_CHANNEL_KIND(unsigned short, Unsigned);
ROSEHIP_CHANNEL_KIND(unsigned, Unsigned);
ROSEHIP_CHANNEL_KIND(unsigned long, Unsigned);
ROSEHIP_CHANNEL_KIND(float, Float);
#undef ROSEHIP_CHANNEL_KIND

// A vector's channels have the type of its `x`; anything else is its own single channel.
template <class T> auto channel_of(int) -> decltype(T::x);
template <class T> T channel_of(...);

inline hipChannelFormatDesc channel_format(int bits, int count, hipChannelFormatKind kind) {
    if (kind == hipChannelFormatKindNone)
        bits = 0;
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

} // namespace rosehip

template <class T> inline hipChannelFormatDesc hipCreateChannelDesc() {
    using channel = decltype(rosehip::channel_of<T>(0));
    constexpr int bytes = sizeof(channel);
    return rosehip::channel_format(8 * bytes, sizeof(T) / bytes,
                                   rosehip::channel_kind<channel>::value);
}

inline hipChannelFormatDesc hipCreateChannelDescHalf() {
    return rosehip::channel_format(16, 1, hipChannelFormatKindFloat);
}
inline hipChannelFormatDesc hipCreateChannelDescHalf1() {
    return hipCreateChannelDescHalf();
}
inline hipChannelFormatDesc hipCreateChannelDescHalf2() {
    return rosehip::channel_format(16, 2, hipChannelFormatKindFloat);
}
inline hipChannelFormatDesc hipCreateChannelDescHalf4() {
    return rosehip::channel_format(16, 4, hipChannelFormatKindFloat);
}

} // extern "C++"
#endif
