// Lets a command that is told to stop save its work first.
#pragma once

#include <stdbool.h>

// From here on, an interrupt, a termination, a hang-up or a closed pipe only interrupts system
// calls. Another, a second later, ends the program.
void interrupts_catch(void);
// The latest of those signals, or 0.
int interrupt_signal(void);

static inline bool interrupt_came(void) {
    return interrupt_signal() != 0;
}
