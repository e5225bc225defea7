// HSA's statuses: their texts, and the one that each failure of the core becomes.
#include "base/log.h"
#include "hsa/runtime.h"

#include <stdarg.h>
#include <stdio.h>

#define ROW(name, text) {HSA_STATUS_##name, "HSA_STATUS_" #name ": " text}

static const struct {
    hsa_status_t status;
    const char *text;
} texts[] = {
    ROW(SUCCESS, "The call succeeded."),
    ROW(INFO_BREAK, "A callback ended the iteration early."),
    ROW(ERROR, "The call failed. ROSEHIP_LOG=error shows why."),
    ROW(ERROR_INVALID_ARGUMENT, "An argument has a value that the call does not take."),
    ROW(ERROR_INVALID_QUEUE_CREATION, "No such queue can be made."),
    ROW(ERROR_INVALID_ALLOCATION, "The pool cannot give that block, or no block is there."),
    ROW(ERROR_INVALID_AGENT, "The agent is unknown, or of the wrong type."),
    ROW(ERROR_INVALID_REGION, "The region is unknown."),
    ROW(ERROR_INVALID_SIGNAL, "The signal is unknown, or was destroyed."),
    ROW(ERROR_INVALID_QUEUE, "The queue is unknown."),
    ROW(ERROR_OUT_OF_RESOURCES, "Memory, threads or descriptors have run out."),
    ROW(ERROR_INVALID_PACKET_FORMAT, "A packet is malformed."),
    ROW(ERROR_RESOURCE_FREE, "The resource could not be released."),
    ROW(ERROR_NOT_INITIALIZED, "The runtime is not open: call hsa_init."),
    ROW(ERROR_REFCOUNT_OVERFLOW, "A count of references is at its limit."),
    ROW(ERROR_INCOMPATIBLE_ARGUMENTS, "The arguments contradict each other."),
    ROW(ERROR_INVALID_INDEX, "An index is out of range."),
    ROW(ERROR_INVALID_ISA, "The instruction set is unknown."),
    ROW(ERROR_INVALID_CODE_OBJECT, "The code object is unknown."),
    ROW(ERROR_INVALID_EXECUTABLE, "The executable is unknown."),
    ROW(ERROR_FROZEN_EXECUTABLE, "The executable can no longer change."),
    ROW(ERROR_INVALID_SYMBOL_NAME, "No symbol has that name."),
    ROW(ERROR_VARIABLE_ALREADY_DEFINED, "The variable has a definition already."),
    ROW(ERROR_VARIABLE_UNDEFINED, "The variable has no definition."),
    ROW(ERROR_EXCEPTION, "A kernel raised an exception."),
    ROW(ERROR_INVALID_ISA_NAME, "No instruction set has that name."),
    ROW(ERROR_INVALID_CODE_SYMBOL, "The code object's symbol is unknown."),
    ROW(ERROR_INVALID_EXECUTABLE_SYMBOL, "The executable's symbol is unknown."),
    ROW(ERROR_INVALID_FILE, "The file descriptor is bad."),
    ROW(ERROR_INVALID_CODE_OBJECT_READER, "The code object reader is unknown."),
    ROW(ERROR_INVALID_CACHE, "The cache is unknown."),
    ROW(ERROR_INVALID_WAVEFRONT, "The wavefront is unknown."),
    ROW(ERROR_INVALID_SIGNAL_GROUP, "The signal group is unknown, or was destroyed."),
    ROW(ERROR_INVALID_RUNTIME_STATE, "The runtime cannot be used in its present state."),
    ROW(ERROR_FATAL, "A device has failed, and will not recover."),
    ROW(ERROR_INVALID_MEMORY_POOL, "The memory pool is unknown, or of the wrong kind."),
    ROW(ERROR_MEMORY_APERTURE_VIOLATION, "An agent used an address outside its range."),
    ROW(ERROR_ILLEGAL_INSTRUCTION, "An agent met an instruction that it cannot run."),
    ROW(ERROR_MEMORY_FAULT, "An agent touched memory that is closed to it."),
    ROW(CU_MASK_REDUCED, "The queue got fewer compute units than it asked for."),
    ROW(ERROR_OUT_OF_REGISTERS, "A kernel needs more registers than the agent has."),
    ROW(ERROR_RESOURCE_BUSY, "The resource is in use."),
    ROW(ERROR_NOT_SUPPORTED, "rosehip does not support this call."),
};

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
    RH_HSA_NEED(text);
    for (size_t i = 0; i < RH_COUNT(texts); i++) {
        if (texts[i].status == status) {
            *text = texts[i].text;
            return HSA_STATUS_SUCCESS;
        }
    }
    return rh_hsa_refuse(__func__, HSA_STATUS_ERROR_INVALID_ARGUMENT, "status = %#x is unknown",
                         status);
}

void rh_hsa_log(const char *call, const char *format, ...) {
    if (!rh_log_enabled(RH_LOG_ERROR))
        return;
    char cause[RH_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    rh_log(RH_LOG_ERROR, "%s: %s", call, cause);
}

static hsa_status_t translate(rh_status status) {
    switch (status) {
    case RH_BAD_ARGUMENT:
    case RH_BAD_HANDLE:
    case RH_BAD_CONTEXT:
    case RH_BAD_DIRECTION:
    case RH_BAD_PITCH:
    case RH_NOT_REGISTERED:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    case RH_BAD_DEVICE:
        return HSA_STATUS_ERROR_INVALID_AGENT;
    case RH_NOT_FOUND:
        return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    case RH_NO_MEMORY:
    case RH_NO_DEVICE:
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    case RH_ALREADY_REGISTERED:
        return HSA_STATUS_ERROR_RESOURCE_BUSY;
    case RH_NOT_SUPPORTED:
        return HSA_STATUS_ERROR_NOT_SUPPORTED;
    case RH_FORKED:
        return HSA_STATUS_ERROR_INVALID_RUNTIME_STATE;
    case RH_NO_ACCESS:
    case RH_ILLEGAL_ADDRESS:
        return HSA_STATUS_ERROR_MEMORY_FAULT;
    case RH_ASSERT_FAILED:
        return HSA_STATUS_ERROR_EXCEPTION;
    case RH_DEVICE_FAULT:
        return HSA_STATUS_ERROR_FATAL;
    default:
        return HSA_STATUS_ERROR;
    }
}

hsa_status_t rh_hsa_failure(const char *call, rh_status status) {
    return rh_hsa_refuse(call, translate(status), "%s", rh_failure_text());
}
