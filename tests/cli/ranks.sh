#!/usr/bin/env bash
# rosehip bench and rosehip verify under mpirun, with local ranks.
source "$(dirname "$0")/common.sh"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ROSEHIP_DEVICES=cpu:3
# Open MPI keeps memory until exit, and takes locks in orders that ThreadSanitizer doubts.
export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=detect_deadlocks=0
mpi=(mpirun --oversubscribe --bind-to none --mca pml ob1 --mca btl "self,vader"
  --mca orte_tmpdir_base "$PWD" --mca odls_base_sigkill_timeout 0)
row=(rosehip bench -q -w large:4K --from pinned)

exits 0 "${mpi[@]}" -np 2 "${row[@]}" --json merged.json : \
  -np 1 env FAULT=slow LD_PRELOAD="$FAULTY" "${row[@]}"
holds merged.json '[.runs[].facts.device] == ["0", "1", "2"]'
holds merged.json '[.runs[].facts.uuid] | unique | length == 3'
has '^Outlier .*device 2, UUID .* at worst large pinned>device 4K'

soak=(rosehip verify -t 0.1s -j 1 --max-size 64K)
exits 1 "${mpi[@]}" -np 1 "${soak[@]}" : -np 1 env FAULT=flip LD_PRELOAD="$FAULTY" "${soak[@]}" -t 1m \
  : -np 2 "${soak[@]}"
has '^Passed .*device 0'
has '^FAILED .*device 1.*mismatch'
has '^Passed .*device 2'
has '^FAILED .*rank 3 has no device'
