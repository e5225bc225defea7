// One device's access to another's memory.
#include "hip/peer.h"

#include "base/util.h"

// HSA's number for a PCIe link, which is what HIP reports.
#define LINK_PCIE 2

typedef struct {
    rh_device *device, *peer;
} pair;

static rh_status find_pair(int device, int peer, pair *out) {
    RH_TRY(rh_device_get(device, &out->device));
    return rh_device_get(peer, &out->peer);
}

static bool can_access(pair devices) {
    return rh_peer_possible(devices.device, devices.peer);
}

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
    pair devices;
    RH_HIP_TRY(find_pair(device, peer, &devices));
    RH_HIP_NEED(can);
    *can = can_access(devices);
    return RH_HIP(RH_OK);
}

static rh_status find_peer(int peer, pair *out) {
    RH_TRY(rh_device_current(&out->device));
    return rh_device_get(peer, &out->peer);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    pair devices;
    RH_HIP_TRY(rh_hip_check_flags(flags, 0));
    RH_HIP_TRY(find_peer(peer, &devices));
    return RH_HIP(rh_peer_enable(devices.device, devices.peer));
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
    pair devices;
    RH_HIP_TRY(find_peer(peer, &devices));
    if (!can_access(devices))
        return RH_HIP(rh_fail(RH_BAD_DEVICE, "device %d is no peer of device %d", peer,
                              devices.device->ordinal));
    return RH_HIP(rh_peer_disable(devices.device, devices.peer));
}

hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int device, int peer) {
    pair devices;
    RH_HIP_NEED(value);
    RH_HIP_TRY(find_pair(device, peer, &devices));
    if (device == peer)
        return RH_HIP(rh_fail(RH_BAD_DEVICE, "both devices are %d", device));
    RH_HIP_TRY(rh_hip_check_choice("attribute", attribute, hipDevP2PAttrHipArrayAccessSupported));
    if (attribute == hipDevP2PAttrPerformanceRank)
        *value = 0;
    else if (attribute == hipDevP2PAttrNativeAtomicSupported)
        *value = devices.device->backend->is_host;
    else
        *value = can_access(devices);
    return RH_HIP(RH_OK);
}

hipError_t hipExtGetLinkTypeAndHopCount(int device, int peer, uint32_t *type, uint32_t *hops) {
    pair devices;
    RH_HIP_NEED(type);
    RH_HIP_NEED(hops);
    if (device == peer || device < 0 || peer < 0)
        return RH_HIP(rh_fail(RH_BAD_ARGUMENT, "no link joins devices %d and %d", device, peer));
    RH_HIP_TRY(find_pair(device, peer, &devices));
    *type = LINK_PCIE;
    *hops = 1;
    return RH_HIP(RH_OK);
}

// A plain copy between peers returns at once, but takes its turn in the null streams of both.
rh_status rh_hip_copy_peer(const rh_box *box, int dst_device, int src_device, rh_hip_order order) {
    rh_device *devices[2];
    rh_stream *stream, *nulls[RH_COUNT(devices)];
    RH_TRY(rh_device_get(dst_device, &devices[0]));
    RH_TRY(rh_device_get(src_device, &devices[1]));
    RH_TRY(rh_stream_find(order.stream, &stream));
    const size_t ordered = order.mode == RH_CALL_PLAIN ? RH_COUNT(devices) : 0;
    for (size_t i = 0; i < ordered; i++) {
        RH_TRY(rh_stream_null(devices[i], &nulls[i]));
        RH_TRY(rh_stream_follow(stream, nulls[i]));
    }
    RH_TRY(rh_observed_copy(stream, box, RH_DIRECTION_DEVICE_TO_DEVICE, RH_CALL_ASYNC));
    for (size_t i = 0; i < ordered; i++)
        RH_TRY(rh_stream_follow(nulls[i], stream));
    return RH_OK;
}

hipError_t hipMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t size) {
    const rh_box box = rh_box_linear(dst, src, size);
    return RH_HIP(rh_hip_copy_peer(&box, dstDevice, srcDevice, RH_HIP_PLAIN));
}

hipError_t hipMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t size,
                              hipStream_t stream) {
    const rh_box box = rh_box_linear(dst, src, size);
    return RH_HIP(rh_hip_copy_peer(&box, dstDevice, srcDevice, RH_HIP_ASYNC(stream)));
}
