#!/usr/bin/env bash
# rosehip verify.
source "$(dirname "$0")/common.sh"

brief=(rosehip verify --duration 0.2s --max-size 1M --threads 2)

ROSEHIP_DEVICES=cpu:2 exits 0 "${brief[@]}" --kinds device,pageable,pinned,registered,managed
has '^Passed .*device 1, UUID [0-9a-f-]{36}, PCI none'
exits 0 on_gpus 2 "${brief[@]}" --expect-gpus 2
has '^Passed .*device 1, UUID [0-9a-f-]{36}, PCI 0000:f1:00\.0'
exits 0 "${brief[@]}" --max-size 1

exits 3 "${brief[@]}" --max-size 1T
has 'lower --max-size or --threads: .* MiB of host memory are needed'

# A host that has lost a GPU, or all of them, does not pass.
exits 1 on_gpus 1 "${brief[@]}" --expect-gpus 2
has 'GPUs: 2 expected, 1 found'
exits 1 "${brief[@]}" --expect-gpus 1
exits 1 on_gpus 0 "${brief[@]}"
lacks '^Passed'
exits 1 on_gpus 1 FAKE_CUDA_INIT_ERROR=803 "${brief[@]}"
exits 0 on_gpus 0 "${brief[@]}" --cpu
ROSEHIP_DEVICES=gpu refuses "'gpu' is not" verify

for route in --direct --seed=1; do
  exits 1 on_gpus 1 FAKE_CUDA_CORRUPT=7 rosehip verify --duration 1m --max-size 1M $route
  has '^FAILED .*PCI 0000:f0:00\.0: .*mismatch at address 0x[0-9a-f]+: .*\(bits 0x(0[1248]|[1248]0)\)'
done

# The command in the message repeats the very copy, with the same wrong bits.
mismatch() { sed -n 's/.*mismatch at address 0x[0-9a-f]*: //p' out; }
exits 1 env FAULT=flip LD_PRELOAD="$FAULTY" rosehip verify -t 1m --max-size 64K -k pinned,device
first=$(mismatch)
read -ra repeat <<<"${first#*to repeat it: }"
exits 1 env FAULT=flip LD_PRELOAD="$FAULTY" "${repeat[@]}"
[[ $first == *'(bits 0x10)'* && $(mismatch) == "$first" ]] || fail "the first was: $first"

# A device that hangs is named. The signal stands for the end of the two minutes' wait.
FAULT=stall LD_PRELOAD=$FAULTY ROSEHIP_DEVICES=cpu:2 rosehip verify -t 1m --max-size 4K -d 1 >out 2>&1 &
wait_for hung
kill -ALRM $!
wait $! && fail "a hung device passed"
has '^FAILED .*device 1, UUID .*: it has stopped answering'
