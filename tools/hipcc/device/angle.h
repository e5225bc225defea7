// Reducing an angle to at most half a right angle.
#pragma once

#include "real.h"

// What is left beside a whole number of right angles, of which only the low two bits count.
typedef struct {
    double rest;
    double tail;
    uint32_t quadrant;
} wide_angle;

// Up to here three reals hold enough of pi / 2.
#define LARGEST_PLAIN_ANGLE EITHER(0x1.8p16F, 0x1p30)

typedef struct {
    pair rest;
    uint32_t quadrant;
} angle;

static inline angle reduce_plain_angle(real x) {
    const real last_of_pi = EITHER(-0x1.ee59dap-49F, -0x1.f1976b7ed8fbcp-109);
    const whole quadrants = nearest_to(x, 2 / PI);
    const real rough = fused(quadrants.value, -PI / 2, x);
    // Not fused, so that the difference below is exact.
    const real middle = quadrants.value * (PI_TAIL / 2);
    const real rest = rough - middle;
    const real lost = fused(quadrants.value, -PI_TAIL / 2, rough - rest);
    return (angle){{rest, lost - quadrants.value * (last_of_pi / 2)}, (uint32_t)quadrants.integer};
}

// For any angle.
wide_angle __rh_reduce_angle(double x);
