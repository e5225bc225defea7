// Watches the host's own code, through AddressSanitizer: its accesses to memory that the checker
// has poisoned, and its frees of memory that is still registered.
#pragma once

#include "check/records.h"

// These four need no lock.

void rh_host_attach(void);
// Whether the program's accesses to poison come here. Otherwise they would end it.
bool rh_host_is_watched(void);
// Around a host function of a stream.
void rh_host_enter_call(void);
void rh_host_leave_call(void);

void rh_host_note_registered(rh_record *record);
// Ends the record, and reports it if its pages have gone. Returns whether they have.
bool rh_host_note_unregistered(rh_record *record);

// These three need no lock either.

bool rh_host_maps(const void *base, size_t size);
// Where the host allocated the block around an address. The stack is empty if that is not known.
void rh_host_find_malloc(const void *address, rh_stack *out);
// The first byte of the range that the program may not touch, or NULL.
const void *rh_host_first_poisoned(const void *base, size_t size);
