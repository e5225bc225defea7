// Which devices may reach the memory of which others.
#include "core/state.h"

bool rh_peer_possible(const rh_device *device, const rh_device *peer) {
    return device != peer && device->backend->can_reach(device->unit, peer->unit);
}

rh_status rh_peer_reach(rh_device *device, rh_device *peer) {
    if (device == peer)
        return RH_OK;
    if (!rh_peer_possible(device, peer))
        return rh_fail(RH_BAD_DEVICE, "device %d cannot reach the memory of device %d",
                       device->ordinal, peer->ordinal);
    RH_TRY(rh_device_open(device));
    RH_TRY(rh_device_open(peer));
    return device->backend->reach(device->unit, peer->unit);
}

rh_status rh_peer_enable(rh_device *device, rh_device *peer) {
    if (device == peer)
        return rh_fail(RH_BAD_DEVICE, "device %d cannot be its own peer", device->ordinal);
    RH_TRY(rh_peer_reach(device, peer));
    const uint64_t bit = UINT64_C(1) << peer->ordinal;
    if (atomic_fetch_or(&rh_device_state_of(device)->enabled_peers, bit) & bit)
        return rh_fail(RH_PEER_ALREADY_ENABLED, "device %d has access to device %d already",
                       device->ordinal, peer->ordinal);
    return RH_OK;
}

// The device keeps its mappings, since a pool or HSA may rely on them.
rh_status rh_peer_disable(rh_device *device, rh_device *peer) {
    const uint64_t bit = UINT64_C(1) << peer->ordinal;
    if (atomic_fetch_and(&rh_device_state_of(device)->enabled_peers, ~bit) & bit)
        return RH_OK;
    return rh_fail(RH_PEER_NOT_ENABLED, "device %d has no access to device %d", device->ordinal,
                   peer->ordinal);
}
