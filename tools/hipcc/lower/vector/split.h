// Cuts a step function at its barriers: it returns at each, and goes on there when called again.
#pragma once

#include "lower/vector/widen.h"

// Values that outlive a barrier move to the group's frame. Returns the new states, as constants.
list split_at_barriers(widener *self);
