// Statuses, start-up, and what the system as a whole reports.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HSA_VERSION_1_0 1
#define HSA_LITTLE_ENDIAN
// Some builds define this and HSA_DEPRECATED on the command line.
#ifndef HSA_LARGE_MODEL
#define HSA_LARGE_MODEL
#endif

// Programs put these on declarations of their own.
#define HSA_CALL
#define HSA_API
#ifndef HSA_DEPRECATED
#define HSA_DEPRECATED
#endif

#ifdef __cplusplus
#define RH_HSA_BEGIN extern "C" {
#define RH_HSA_END }
#else
#define RH_HSA_BEGIN
#define RH_HSA_END
#endif

// Declares NAME_t, a handle that is passed by value.
#define RH_HSA_HANDLE(name)   \
    typedef struct name##_s { \
        uint64_t handle;      \
    } name##_t

RH_HSA_BEGIN

typedef enum {
    HSA_STATUS_SUCCESS,
    HSA_STATUS_INFO_BREAK, // Not an error: a callback ends an iteration with it.
    HSA_STATUS_ERROR = 0x1000,
    HSA_STATUS_ERROR_INVALID_ARGUMENT,
    HSA_STATUS_ERROR_INVALID_QUEUE_CREATION,
    HSA_STATUS_ERROR_INVALID_ALLOCATION,
    HSA_STATUS_ERROR_INVALID_AGENT,
    HSA_STATUS_ERROR_INVALID_REGION,
    HSA_STATUS_ERROR_INVALID_SIGNAL,
    HSA_STATUS_ERROR_INVALID_QUEUE,
    HSA_STATUS_ERROR_OUT_OF_RESOURCES,
    HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
    HSA_STATUS_ERROR_RESOURCE_FREE,
    HSA_STATUS_ERROR_NOT_INITIALIZED,
    HSA_STATUS_ERROR_REFCOUNT_OVERFLOW,
    HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
    HSA_STATUS_ERROR_INVALID_INDEX,
    HSA_STATUS_ERROR_INVALID_ISA,
    HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
    HSA_STATUS_ERROR_INVALID_EXECUTABLE,
    HSA_STATUS_ERROR_FROZEN_EXECUTABLE,
    HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
    HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
    HSA_STATUS_ERROR_VARIABLE_UNDEFINED,
    HSA_STATUS_ERROR_EXCEPTION,
    HSA_STATUS_ERROR_INVALID_ISA_NAME,
    HSA_STATUS_ERROR_INVALID_CODE_SYMBOL,
    HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL,
    HSA_STATUS_ERROR_INVALID_FILE = 0x1020,
    HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER,
    HSA_STATUS_ERROR_INVALID_CACHE,
    HSA_STATUS_ERROR_INVALID_WAVEFRONT,
    HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP,
    HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
    HSA_STATUS_ERROR_FATAL,

    // AMD's extensions.
    HSA_STATUS_ERROR_INVALID_MEMORY_POOL = 40,
    HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
    HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
    HSA_STATUS_ERROR_MEMORY_FAULT,
    HSA_STATUS_CU_MASK_REDUCED,
    HSA_STATUS_ERROR_OUT_OF_REGISTERS,
    HSA_STATUS_ERROR_RESOURCE_BUSY,
    HSA_STATUS_ERROR_NOT_SUPPORTED,
} hsa_status_t;

// Works before hsa_init too. The text is never freed.
hsa_status_t hsa_status_string(hsa_status_t status, const char **text);

// Calls are counted: the runtime is open until each hsa_init has had its hsa_shut_down.
hsa_status_t hsa_init(void);
hsa_status_t hsa_shut_down(void);

typedef struct hsa_dim3_s {
    uint32_t x, y, z;
} hsa_dim3_t;

typedef int hsa_file_t;

typedef enum { HSA_ENDIANNESS_LITTLE, HSA_ENDIANNESS_BIG } hsa_endianness_t;
typedef enum { HSA_MACHINE_MODEL_SMALL, HSA_MACHINE_MODEL_LARGE } hsa_machine_model_t;
typedef enum { HSA_PROFILE_BASE, HSA_PROFILE_FULL } hsa_profile_t;

// Here and in every other list of attributes, the comment is the type that the call writes.
typedef enum {
    HSA_SYSTEM_INFO_VERSION_MAJOR,                 // uint16_t
    HSA_SYSTEM_INFO_VERSION_MINOR,                 // uint16_t
    HSA_SYSTEM_INFO_TIMESTAMP,                     // uint64_t, ticks
    HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,           // uint64_t, ticks a second
    HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT,               // uint64_t, ticks
    HSA_SYSTEM_INFO_ENDIANNESS,                    // hsa_endianness_t
    HSA_SYSTEM_INFO_MACHINE_MODEL,                 // hsa_machine_model_t
    HSA_SYSTEM_INFO_EXTENSIONS,                    // uint8_t[128], a bit for each hsa_extension_t
    HSA_AMD_SYSTEM_INFO_BUILD_VERSION = 0x200,     // const char *
    HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED,             // bool
    HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, // bool
    HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED,            // bool
    HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED,          // bool
    HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED, // bool
    HSA_AMD_SYSTEM_INFO_XNACK_ENABLED,             // bool
    HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR,         // uint16_t
    HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR,         // uint16_t
} hsa_system_info_t;

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value);

// Extensions that come as tables of functions. rosehip has none of them.
typedef enum {
    HSA_EXTENSION_FINALIZER,
    HSA_EXTENSION_IMAGES,
    HSA_EXTENSION_PERFORMANCE_COUNTERS,
    HSA_EXTENSION_PROFILING_EVENTS,
    HSA_EXTENSION_AMD_PROFILER = 0x200,
    HSA_EXTENSION_AMD_LOADER,
    HSA_EXTENSION_AMD_AQLPROFILE,
    HSA_EXTENSION_AMD_PC_SAMPLING,

    HSA_EXTENSION_STD_LAST = HSA_EXTENSION_PROFILING_EVENTS,
    HSA_AMD_FIRST_EXTENSION = HSA_EXTENSION_AMD_PROFILER,
    HSA_AMD_LAST_EXTENSION = HSA_EXTENSION_AMD_PC_SAMPLING,
} hsa_extension_t;

hsa_status_t hsa_extension_get_name(uint16_t extension, const char **name);
hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t major, uint16_t minor,
                                            bool *supported);
hsa_status_t hsa_system_major_extension_supported(uint16_t extension, uint16_t major,
                                                  uint16_t *minor, bool *supported);
hsa_status_t hsa_system_get_extension_table(uint16_t extension, uint16_t major, uint16_t minor,
                                            void *table);
hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t major,
                                                  size_t table_bytes, void *table);

RH_HSA_END
