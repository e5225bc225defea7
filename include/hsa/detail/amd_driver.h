// The calls of AMD's extension that need its hardware queues or its kernel driver. Each returns
// HSA_STATUS_ERROR_NOT_SUPPORTED.
#pragma once

#include "queues.h"

RH_HSA_BEGIN

typedef enum hsa_amd_queue_priority_s {
    HSA_AMD_QUEUE_PRIORITY_LOW,
    HSA_AMD_QUEUE_PRIORITY_NORMAL,
    HSA_AMD_QUEUE_PRIORITY_HIGH,
} hsa_amd_queue_priority_t;
typedef enum {
    HSA_AMD_QUEUE_INFO_AGENT,
    HSA_AMD_QUEUE_INFO_DOORBELL_ID,
} hsa_queue_info_attribute_t;

typedef struct hsa_amd_profiling_dispatch_time_s {
    uint64_t start, end;
} hsa_amd_profiling_dispatch_time_t;

hsa_status_t hsa_amd_agent_set_async_scratch_limit(hsa_agent_t, size_t);
hsa_status_t hsa_amd_enable_logging(uint8_t *, void *);
hsa_status_t hsa_amd_image_get_info_max_dim(hsa_agent_t, hsa_agent_info_t, void *);
hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t,
                                                 hsa_amd_profiling_dispatch_time_t *);
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *, int);
hsa_status_t hsa_amd_queue_cu_get_mask(const hsa_queue_t *, uint32_t, uint32_t *);
hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t *, uint32_t, const uint32_t *);
hsa_status_t hsa_amd_queue_get_info(hsa_queue_t *, hsa_queue_info_attribute_t, void *);
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *, hsa_amd_queue_priority_t);
hsa_status_t hsa_amd_spm_acquire(hsa_agent_t);
hsa_status_t hsa_amd_spm_release(hsa_agent_t);
hsa_status_t hsa_amd_spm_set_dest_buffer(hsa_agent_t, size_t, uint32_t *, uint32_t *, void *,
                                         bool *);

// Buffers that other drivers share.
typedef enum hsa_amd_dma_buf_mapping_type_s {
    HSA_AMD_DMABUF_MAPPING_TYPE_NONE,
    HSA_AMD_DMABUF_MAPPING_TYPE_PCIE,
} hsa_amd_dma_buf_mapping_type_t;

hsa_status_t hsa_amd_interop_map_buffer(uint32_t, hsa_agent_t *, int, uint32_t, size_t *, void **,
                                        size_t *, const void **);
hsa_status_t hsa_amd_interop_unmap_buffer(void *);
hsa_status_t hsa_amd_portable_close_dmabuf(int);
hsa_status_t hsa_amd_portable_export_dmabuf(const void *, size_t, int *, uint64_t *);
hsa_status_t hsa_amd_portable_export_dmabuf_v2(const void *, size_t, int *, uint64_t *, uint64_t);

// Migration of the program's own pages.
typedef enum hsa_amd_svm_model_s {
    HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED,
    HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED,
    HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE,
} hsa_amd_svm_model_t;
typedef enum hsa_amd_svm_attribute_s {
    HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG,
    HSA_AMD_SVM_ATTRIB_READ_ONLY,
    HSA_AMD_SVM_ATTRIB_HIVE_LOCAL,
    HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY,
    HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION,
    HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION,
    HSA_AMD_SVM_ATTRIB_READ_MOSTLY,
    HSA_AMD_SVM_ATTRIB_GPU_EXEC,
    HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE = 0x200,
    HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE,
    HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS,
    HSA_AMD_SVM_ATTRIB_ACCESS_QUERY,
} hsa_amd_svm_attribute_t;

typedef struct hsa_amd_svm_attribute_pair_s {
    uint64_t attribute, value;
} hsa_amd_svm_attribute_pair_t;

hsa_status_t hsa_amd_svm_attributes_get(void *, size_t, hsa_amd_svm_attribute_pair_t *, size_t);
hsa_status_t hsa_amd_svm_attributes_set(void *, size_t, hsa_amd_svm_attribute_pair_t *, size_t);
hsa_status_t hsa_amd_svm_prefetch_async(void *, size_t, hsa_agent_t, uint32_t, const hsa_signal_t *,
                                        hsa_signal_t);

// Reports of hardware faults.
typedef enum hsa_amd_event_type_s {
    HSA_AMD_GPU_MEMORY_FAULT_EVENT,
    HSA_AMD_GPU_HW_EXCEPTION_EVENT,
    HSA_AMD_GPU_MEMORY_ERROR_EVENT,
} hsa_amd_event_type_t;
__extension__ typedef enum {
    HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT = 0x1,
    HSA_AMD_MEMORY_FAULT_READ_ONLY = 0x2,
    HSA_AMD_MEMORY_FAULT_NX = 0x4,
    HSA_AMD_MEMORY_FAULT_HOST_ONLY = 0x8,
    HSA_AMD_MEMORY_FAULT_DRAMECC = 0x10,
    HSA_AMD_MEMORY_FAULT_IMPRECISE = 0x20,
    HSA_AMD_MEMORY_FAULT_SRAMECC = 0x40,
    HSA_AMD_MEMORY_FAULT_HANG = 0x80000000,
} hsa_amd_memory_fault_reason_t;
typedef enum { HSA_AMD_MEMORY_ERROR_MEMORY_IN_USE = 1 } hsa_amd_memory_error_reason_t;
typedef enum { HSA_AMD_HW_EXCEPTION_RESET_TYPE_OTHER = 1 } hsa_amd_hw_exception_reset_type_t;
typedef enum {
    HSA_AMD_HW_EXCEPTION_CAUSE_GPU_HANG = 1,
    HSA_AMD_HW_EXCEPTION_CAUSE_ECC = 2,
} hsa_amd_hw_exception_reset_cause_t;

typedef struct hsa_amd_gpu_memory_fault_info_s {
    hsa_agent_t agent;
    uint64_t virtual_address;
    uint32_t fault_reason_mask;
} hsa_amd_gpu_memory_fault_info_t;

typedef struct hsa_amd_gpu_memory_error_info_s {
    hsa_agent_t agent;
    uint64_t virtual_address;
    uint32_t error_reason_mask;
} hsa_amd_gpu_memory_error_info_t;

typedef struct hsa_amd_gpu_hw_exception_info_s {
    hsa_agent_t agent;
    hsa_amd_hw_exception_reset_type_t reset_type;
    hsa_amd_hw_exception_reset_cause_t reset_cause;
} hsa_amd_gpu_hw_exception_info_t;

typedef struct hsa_amd_event_s {
    hsa_amd_event_type_t event_type;
    union {
        hsa_amd_gpu_memory_fault_info_t memory_fault;
        hsa_amd_gpu_hw_exception_info_t hw_exception;
        hsa_amd_gpu_memory_error_info_t memory_error;
    };
} hsa_amd_event_t;

typedef hsa_status_t (*hsa_amd_system_event_callback_t)(const hsa_amd_event_t *, void *);
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t, void *);

RH_HSA_END
