// Code objects and executables. They hold AMD machine code, which rosehip cannot run: each call
// returns HSA_STATUS_ERROR_NOT_SUPPORTED.
#pragma once

#include "agents.h"

RH_HSA_BEGIN

RH_HSA_HANDLE(hsa_callback_data);
RH_HSA_HANDLE(hsa_code_object);
RH_HSA_HANDLE(hsa_code_object_reader);
RH_HSA_HANDLE(hsa_code_symbol);
RH_HSA_HANDLE(hsa_executable);
RH_HSA_HANDLE(hsa_executable_symbol);
RH_HSA_HANDLE(hsa_loaded_code_object);

typedef enum { HSA_CODE_OBJECT_TYPE_PROGRAM } hsa_code_object_type_t;
typedef enum { HSA_EXECUTABLE_STATE_UNFROZEN, HSA_EXECUTABLE_STATE_FROZEN } hsa_executable_state_t;
typedef enum {
    HSA_SYMBOL_KIND_VARIABLE,
    HSA_SYMBOL_KIND_KERNEL,
    HSA_SYMBOL_KIND_INDIRECT_FUNCTION,
} hsa_symbol_kind_t;
typedef enum { HSA_SYMBOL_LINKAGE_MODULE, HSA_SYMBOL_LINKAGE_PROGRAM } hsa_symbol_linkage_t;
typedef enum {
    HSA_VARIABLE_ALLOCATION_AGENT,
    HSA_VARIABLE_ALLOCATION_PROGRAM,
} hsa_variable_allocation_t;
typedef enum { HSA_VARIABLE_SEGMENT_GLOBAL, HSA_VARIABLE_SEGMENT_READONLY } hsa_variable_segment_t;
typedef enum {
    HSA_CODE_OBJECT_INFO_VERSION,
    HSA_CODE_OBJECT_INFO_TYPE,
    HSA_CODE_OBJECT_INFO_ISA,
    HSA_CODE_OBJECT_INFO_MACHINE_MODEL,
    HSA_CODE_OBJECT_INFO_PROFILE,
    HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE,
} hsa_code_object_info_t;
typedef enum {
    HSA_EXECUTABLE_INFO_PROFILE = 1,
    HSA_EXECUTABLE_INFO_STATE,
    HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE,
} hsa_executable_info_t;

// Attributes 0 to 18, which both kinds of symbol have.
#define RH_HSA_SYMBOL_INFO(P)                                                                     \
    P##_TYPE, P##_NAME_LENGTH, P##_NAME, P##_MODULE_NAME_LENGTH, P##_MODULE_NAME, P##_LINKAGE,    \
        P##_VARIABLE_ALLOCATION, P##_VARIABLE_SEGMENT, P##_VARIABLE_ALIGNMENT, P##_VARIABLE_SIZE, \
        P##_VARIABLE_IS_CONST, P##_KERNEL_KERNARG_SEGMENT_SIZE,                                   \
        P##_KERNEL_KERNARG_SEGMENT_ALIGNMENT, P##_KERNEL_GROUP_SEGMENT_SIZE,                      \
        P##_KERNEL_PRIVATE_SEGMENT_SIZE, P##_KERNEL_DYNAMIC_CALLSTACK,                            \
        P##_INDIRECT_FUNCTION_CALL_CONVENTION, P##_IS_DEFINITION, P##_KERNEL_CALL_CONVENTION

typedef enum {
    RH_HSA_SYMBOL_INFO(HSA_CODE_SYMBOL_INFO),
    HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE,
} hsa_code_symbol_info_t;

typedef enum {
    RH_HSA_SYMBOL_INFO(HSA_EXECUTABLE_SYMBOL_INFO),
    HSA_EXECUTABLE_SYMBOL_INFO_AGENT = 20,
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS,
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
    HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT,
} hsa_executable_symbol_info_t;

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t, hsa_code_object_reader_t *);
hsa_status_t hsa_code_object_reader_create_from_memory(const void *, size_t,
                                                       hsa_code_object_reader_t *);
hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t);

hsa_status_t hsa_code_object_deserialize(void *, size_t, const char *, hsa_code_object_t *);
hsa_status_t hsa_code_object_destroy(hsa_code_object_t);
hsa_status_t hsa_code_object_get_info(hsa_code_object_t, hsa_code_object_info_t, void *);
hsa_status_t hsa_code_object_get_symbol(hsa_code_object_t, const char *, hsa_code_symbol_t *);
hsa_status_t hsa_code_object_get_symbol_from_name(hsa_code_object_t, const char *, const char *,
                                                  hsa_code_symbol_t *);
hsa_status_t hsa_code_object_iterate_symbols(
    hsa_code_object_t, hsa_status_t (*)(hsa_code_object_t, hsa_code_symbol_t, void *), void *);
hsa_status_t hsa_code_object_serialize(hsa_code_object_t,
                                       hsa_status_t (*)(size_t, hsa_callback_data_t, void **),
                                       hsa_callback_data_t, const char *, void **, size_t *);
hsa_status_t hsa_code_symbol_get_info(hsa_code_symbol_t, hsa_code_symbol_info_t, void *);

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t, hsa_agent_t,
                                                         const char *, void *);
hsa_status_t hsa_executable_create(hsa_profile_t, hsa_executable_state_t, const char *,
                                   hsa_executable_t *);
hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t,
                                       const char *, hsa_executable_t *);
hsa_status_t hsa_executable_destroy(hsa_executable_t);
hsa_status_t hsa_executable_freeze(hsa_executable_t, const char *);
hsa_status_t hsa_executable_get_info(hsa_executable_t, hsa_executable_info_t, void *);
hsa_status_t hsa_executable_get_symbol(hsa_executable_t, const char *, const char *, hsa_agent_t,
                                       int32_t, hsa_executable_symbol_t *);
hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t, const char *, const hsa_agent_t *,
                                               hsa_executable_symbol_t *);
hsa_status_t hsa_executable_global_variable_define(hsa_executable_t, const char *, void *);
hsa_status_t hsa_executable_iterate_agent_symbols(hsa_executable_t, hsa_agent_t,
                                                  hsa_status_t (*)(hsa_executable_t, hsa_agent_t,
                                                                   hsa_executable_symbol_t, void *),
                                                  void *);
hsa_status_t hsa_executable_iterate_program_symbols(
    hsa_executable_t, hsa_status_t (*)(hsa_executable_t, hsa_executable_symbol_t, void *), void *);
hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t, hsa_status_t (*)(hsa_executable_t, hsa_executable_symbol_t, void *), void *);
hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t, hsa_agent_t,
                                                   hsa_code_object_reader_t, const char *,
                                                   hsa_loaded_code_object_t *);
hsa_status_t hsa_executable_load_code_object(hsa_executable_t, hsa_agent_t, hsa_code_object_t,
                                             const char *);
hsa_status_t hsa_executable_load_program_code_object(hsa_executable_t, hsa_code_object_reader_t,
                                                     const char *, hsa_loaded_code_object_t *);
hsa_status_t hsa_executable_readonly_variable_define(hsa_executable_t, hsa_agent_t, const char *,
                                                     void *);
hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t, hsa_executable_symbol_info_t,
                                            void *);
hsa_status_t hsa_executable_validate(hsa_executable_t, uint32_t *);
hsa_status_t hsa_executable_validate_alt(hsa_executable_t, const char *, uint32_t *);

RH_HSA_END
