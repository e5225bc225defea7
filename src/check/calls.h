// Follows the calls that allocate, free, copy and launch. They take the lock themselves.
#pragma once

#include "core/observer.h"

void rh_calls_begin(const rh_action *action);
void rh_calls_end(const rh_action *action, rh_status status);
