// Drops the stores to shared memory that nothing reads before the block ends.
#pragma once

#include "lower/ir.h"

// `shared` is as for extents_find.
void unread_drop_stores(LLVMValueRef shared);
