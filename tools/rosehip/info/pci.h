// A device's place on the PCI bus, as sysfs tells it.
#pragma once

#include <stdbool.h>

typedef struct {
    int numa_node; // -1 where unknown.
    // Speeds are in GT/s. All four are 0 where unknown, as in many virtual machines.
    double speed;
    double best_speed;
    int width;
    int best_width;
    double port_speed; // The most that the port above the device offers.
} pci_slot;

pci_slot pci_slot_read(const char *address);

#define PCI_VENDOR_NVIDIA 0x10de
#define PCI_VENDOR_AMD 0x1002

typedef struct {
    char address[32];
    unsigned long vendor;
    char driver[64]; // Empty when none is bound.
} pci_gpu;

typedef void pci_gpu_fn(const pci_gpu *gpu, void *context);

// Calls `visit` with every display controller and accelerator.
void pci_for_each_gpu(pci_gpu_fn *visit, void *context);
