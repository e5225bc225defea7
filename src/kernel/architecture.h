// The AMD processor that a program was built for. Programs choose their code paths by it.
#pragma once

#include <stdint.h>
#include <stdio.h>

// The major version, above four bits each of the minor version and the stepping.
typedef uint16_t rh_architecture;

enum {
    RH_ARCHITECTURE_NONE = 0,       // Built for none in particular, or for several.
    RH_ARCHITECTURE_NARROW = 0xB00, // gfx1100 stands for any with 32 lanes.
    RH_ARCHITECTURE_WIDE = 0x90A,   // gfx90a, for any with 64.
};

typedef struct {
    char text[sizeof "gfx255ff"];
} rh_architecture_text;

static inline int rh_architecture_major(rh_architecture self) {
    return self >> 8;
}

static inline int rh_architecture_minor(rh_architecture self) {
    return self >> 4 & 0xF;
}

static inline rh_architecture_text rh_architecture_name(rh_architecture self) {
    rh_architecture_text name;
    snprintf(name.text, sizeof name.text, "gfx%d%02x", rh_architecture_major(self), self & 0xFFU);
    return name;
}
