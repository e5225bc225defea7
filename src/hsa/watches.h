// Work that waits for signals without a thread of its own, and is then handed to a server.
#pragma once

#include "base/clock.h"
#include "hsa/server.h"
#include "hsa/signals.h"

// How often a signal is read when nothing announces its changes.
#define RH_SIGNAL_POLL RH_MILLISECOND

typedef struct {
    rh_link link;              // In a signal's list, and then in the server's.
    rh_server *server;         // Is open.
    rh_signal *const *signals; // Those still to meet the condition, one after another.
    uint32_t count;
    hsa_signal_condition_t condition;
    hsa_signal_value_t compare;
    hsa_signal_value_t seen; // The value that met it last.
    bool abandoned;          // A signal was destroyed before it met the condition.
} rh_watch;

// The caller keeps the watch and its signals alive until the server has served it.
void rh_watch_start(rh_watch *watch);

// Moves on each of the signal's watches that its present value meets.
void rh_watches_check(rh_signal *signal);
// For a signal that is being destroyed: the watches that it has not met never will be.
void rh_watches_abandon(rh_signal *signal);
