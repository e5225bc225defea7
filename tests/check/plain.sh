#!/usr/bin/env bash
# usage: plain.sh BUILD_FOLDER
# A program without AddressSanitizer, on the CPU and on the fake driver; and the command itself.
# shellcheck source=tests/check/common.sh
source "$(dirname "$0")/common.sh"
program=$build/tests/bin/mistakes

catches_without_accesses() {
  catches_calls
  has 'Only calls were checked'
  holds found.json '(.host_checked or .kernels_checked) | not'
  catches early_change missing-wait 'the host changed the source' accessed
  catches unmap_registered freed-while-registered 'a registered range' freed
}

catches_without_accesses

exits 42 env HSA_XNACK=1 "$program" properties right
has 'large bar 1, pageable access 1'
exits 42 env HSA_XNACK=1 rosehip check -- "$program" properties right
has 'large bar 0, pageable access 0'

# shellcheck disable=SC2016 # The inner shell expands it.
exits 1 rosehip check -o found.json -- sh -c '"$0" leak wrong; "$0" inner_free wrong' "$program"
holds found.json '[.findings[].kind] == ["bad-free", "leak"]'
exits 1 env PATH="$build/bin" rosehip check -- "$program" leak wrong
has 'allocated at .*mistakes\+0x'
has 'Source lines need'

refuses 'a program to run is needed' check
refuses 'would overwrite the program' check -o "$program" -- "$program"
exits 127 rosehip check -- ./absent
exits 3 rosehip check -- true
has 'nothing was checked'

export ROSEHIP_DEVICES=cuda LD_LIBRARY_PATH=$build/tests/fake-cuda
catches_without_accesses
