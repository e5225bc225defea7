#!/usr/bin/env bash
# rosehip info, on CPU devices and on fake GPUs in a made-up sysfs.
source "$(dirname "$0")/common.sh"

ROSEHIP_DEVICES=cpu:2 ROSEHIP_DEVICE_MEMORY=1G exits 0 rosehip info
has '^Device 1: '
has 'Back end +CPU'
has 'Memory +1\.00 GiB, 1\.00 free'
has 'HSA pool .*for kernel arguments'
has 'HSA pool +1\.00 GiB, coarse-grained'
lacks 'PCI address'

ROSEHIP_DEVICES=gpu exits 3 rosehip info
has "ROSEHIP_DEVICES: 'gpu' is not"
ROSEHIP_DIRECT=1 exits 0 rosehip info
has 'ROSEHIP_DIRECT turns the fast paths off'

# add_gpu ADDRESS VENDOR DRIVER
add_gpu() {
  local device=root/sys/devices/port/$1
  mkdir -p "$device" root/sys/bus/pci/devices "root/sys/bus/pci/drivers/$3"
  ln -s "$PWD/$device" root/sys/bus/pci/devices/
  ln -s "$PWD/root/sys/bus/pci/drivers/$3" "$device/driver"
  echo 0x030200 >"$device/class"
  echo "$2" >"$device/vendor"
  echo 0 >"$device/numa_node"
  echo '2.5 GT/s PCIe' >"$device/current_link_speed"
  echo '32.0 GT/s PCIe' >"$device/max_link_speed"
  echo 8 >"$device/current_link_width"
  echo 16 >"$device/max_link_width"
}
add_gpu 0000:f0:00.0 0x10de nvidia
add_gpu 0000:f1:00.0 0x10de nvidia
add_gpu 0000:f2:00.0 0x10de nouveau
add_gpu 0000:f3:00.0 0x1002 amdgpu
echo '16.0 GT/s PCIe' >root/sys/devices/port/max_link_speed
export HWLOC_FSROOT=$PWD/root HWLOC_SYNTHETIC='numa:1 core:2 pu:1'

exits 0 on_gpus 2 HIP_VISIBLE_DEVICES=0 rosehip info
has 'Back end +NVIDIA'
has 'PCI address +0000:f0:00\.0'
has 'PCIe link +2\.5 GT/s x8 now, 32 GT/s x16 at best'
has 'Device 0 has 8 of its 16 PCIe lanes'
has 'could run at 32 GT/s, but its PCIe port offers 16'
lacks 'f0:00\.0 is not in use'
has 'f1:00\.0 is not in use: HIP_VISIBLE_DEVICES'
has 'f2:00\.0 is not in use: its kernel driver is nouveau'
has 'AMD GPU at 0000:f3:00\.0 is not in use'

exits 0 on_gpus 2 ROCR_VISIBLE_DEVICES=0 rosehip info
has 'f1:00\.0 is not in use: .*ROCR_VISIBLE_DEVICES'

exits 0 rosehip info
has 'f0:00\.0 is not in use: ROSEHIP_DEVICES asks for the CPU'
exits 3 on_gpus 1 FAKE_CUDA_INIT_ERROR=803 rosehip info
has 'cuInit'
