// What `info` has to say about a machine: what will cost speed, and why a GPU is not in use.
#pragma once

#include <hwloc.h>

#include "common/device.h"
#include "info/pci.h"

typedef struct {
    device_identity *items;
    int count;
} device_list;

void advice_print(const device_list *devices, hwloc_topology_t topology);
