// Queues and their packets. rosehip has no queues: each call that returns a status returns
// HSA_STATUS_ERROR_NOT_SUPPORTED. They are here so that programs that mention them build and load.
#pragma once

#include "regions.h"
#include "signals.h"

RH_HSA_BEGIN

typedef uint32_t hsa_queue_type32_t;
typedef enum {
    HSA_QUEUE_TYPE_MULTI,
    HSA_QUEUE_TYPE_SINGLE,
    HSA_QUEUE_TYPE_COOPERATIVE,
} hsa_queue_type_t;
typedef enum {
    HSA_QUEUE_FEATURE_KERNEL_DISPATCH = 1,
    HSA_QUEUE_FEATURE_AGENT_DISPATCH = 2,
} hsa_queue_feature_t;

typedef struct hsa_queue_s {
    hsa_queue_type32_t type;
    uint32_t features;
    void *base_address;
    hsa_signal_t doorbell_signal;
    uint32_t size, reserved1;
    uint64_t id;
} hsa_queue_t;

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t status, hsa_queue_t *queue, void *data),
                              void *data, uint32_t private_bytes, uint32_t group_bytes,
                              hsa_queue_t **queue);
hsa_status_t hsa_soft_queue_create(hsa_region_t region, uint32_t size, hsa_queue_type32_t type,
                                   uint32_t features, hsa_signal_t doorbell, hsa_queue_t **queue);
hsa_status_t hsa_queue_destroy(hsa_queue_t *queue);
hsa_status_t hsa_queue_inactivate(hsa_queue_t *queue);

RH_HSA_LOAD_ORDERS(RH_HSA_DECLARE, uint64_t, hsa_queue_load_read_index, const hsa_queue_t *)
RH_HSA_LOAD_ORDERS(RH_HSA_DECLARE, uint64_t, hsa_queue_load_write_index, const hsa_queue_t *)
RH_HSA_STORE_ORDERS(RH_HSA_DECLARE, void, hsa_queue_store_read_index, const hsa_queue_t *, uint64_t)
RH_HSA_STORE_ORDERS(RH_HSA_DECLARE, void, hsa_queue_store_write_index, const hsa_queue_t *,
                    uint64_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, uint64_t, hsa_queue_add_write_index, const hsa_queue_t *,
                     uint64_t)
RH_HSA_UPDATE_ORDERS(RH_HSA_DECLARE, uint64_t, hsa_queue_cas_write_index, const hsa_queue_t *,
                     uint64_t expected, uint64_t desired)

typedef enum {
    HSA_PACKET_TYPE_VENDOR_SPECIFIC,
    HSA_PACKET_TYPE_INVALID,
    HSA_PACKET_TYPE_KERNEL_DISPATCH,
    HSA_PACKET_TYPE_BARRIER_AND,
    HSA_PACKET_TYPE_AGENT_DISPATCH,
    HSA_PACKET_TYPE_BARRIER_OR,
} hsa_packet_type_t;
typedef enum {
    HSA_FENCE_SCOPE_NONE,
    HSA_FENCE_SCOPE_AGENT,
    HSA_FENCE_SCOPE_SYSTEM,
} hsa_fence_scope_t;

// The first bit of each field of a packet's header, and then its width.
typedef enum {
    HSA_PACKET_HEADER_TYPE = 0,
    HSA_PACKET_HEADER_BARRIER = 8,
    HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE = 9,
    HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE = 11,
    HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE = HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE,
    HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE = HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE,
} hsa_packet_header_t;
typedef enum {
    HSA_PACKET_HEADER_WIDTH_TYPE = 8,
    HSA_PACKET_HEADER_WIDTH_BARRIER = 1,
    HSA_PACKET_HEADER_WIDTH_ACQUIRE_FENCE_SCOPE = 2,
    HSA_PACKET_HEADER_WIDTH_RELEASE_FENCE_SCOPE = 2,
    HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE = 2,
    HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE = 2,
} hsa_packet_header_width_t;

typedef enum { HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS } hsa_kernel_dispatch_packet_setup_t;
typedef enum {
    HSA_KERNEL_DISPATCH_PACKET_SETUP_WIDTH_DIMENSIONS = 2,
} hsa_kernel_dispatch_packet_setup_width_t;

// Every packet takes 64 bytes.
typedef struct hsa_kernel_dispatch_packet_s {
    uint16_t header, setup;
    uint16_t workgroup_size_x, workgroup_size_y, workgroup_size_z, reserved0;
    uint32_t grid_size_x, grid_size_y, grid_size_z;
    uint32_t private_segment_size, group_segment_size;
    uint64_t kernel_object;
    void *kernarg_address;
    uint64_t reserved2;
    hsa_signal_t completion_signal;
} hsa_kernel_dispatch_packet_t;

typedef struct hsa_agent_dispatch_packet_s {
    uint16_t header, type;
    uint32_t reserved0;
    void *return_address;
    uint64_t arg[4], reserved2;
    hsa_signal_t completion_signal;
} hsa_agent_dispatch_packet_t;

#define RH_HSA_BARRIER_PACKET(name)     \
    typedef struct name##_s {           \
        uint16_t header, reserved0;     \
        uint32_t reserved1;             \
        hsa_signal_t dep_signal[5];     \
        uint64_t reserved2;             \
        hsa_signal_t completion_signal; \
    } name##_t
RH_HSA_BARRIER_PACKET(hsa_barrier_and_packet);
RH_HSA_BARRIER_PACKET(hsa_barrier_or_packet);

RH_HSA_END
