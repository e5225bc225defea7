// Makes the runtime's requests to the system fail. The linker sends them here.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Fails the Nth request for memory, a mapping, a descriptor or a thread from now; with `lasting`,
// all that follow it too.
void fault_arm(size_t nth, bool lasting);
// Returns whether any request failed.
bool fault_disarm(void);
