#!/usr/bin/env bash
# rosehip bench beside a baseline that misbehaves.
source "$(dirname "$0")/common.sh"

two_rows=(rosehip bench -q -n 1 -w "large:4K,large:8K" --from pinned --baseline "$FAULTY")
baselines='[.runs[0].rows[].baseline | keys[0]]'

exits 0 rosehip bench -q -n 1 -w large:4K,launch --baseline "$build/lib/libamdhip64.so.7"
has 'Geometric mean of the level rows \(7 of 7 measured\): [0-9.]+x$'

# A fault in the first row is named, and the second row still runs.
while read -r fault message; do
  FAULT=$fault exits 1 "${two_rows[@]}" --json "$fault.json"
  has "baseline FAILED large pinned>device 4K: $message"
  holds "$fault.json" "$baselines == [\"failed\", \"seconds\"]"
done <<'FAULTS'
drop wrong bytes
short wrong bytes: .* byte 4095 of 4096
shift wrong bytes
overrun 0x.. was written outside the range
error hipMemcpyAsync: .*\(error 1\)
crash the process died: Killed
FAULTS

# So is a hang. Meanwhile the shell that started the job exits, which harms neither side.
(
  set -m
  FAULT=hang "${two_rows[@]}" --timeout 2s --json hang.json >out 2>&1 &
  wait_for hung
)
wait_for hang.json
has 'no result within --timeout, 2 s'
lacks 'the process died'
holds hang.json '.runs[0].rows | length == 2'

FAULT="alias" exits 1 rosehip bench -q -n 1 -w pinned-warm:4K --baseline "$FAULTY"
has 'baseline FAILED pinned-warm hipHostMalloc 4K: .* lost what was written'

FAULT="exit" exits 1 "${two_rows[@]}" --json exit.json
has 'baseline FAILED at exit: the process exited with status 9'
holds exit.json '.runs[0].rows[-1] | .baseline.failed and (.rosehip.failed | not)'
exits 0 rosehip compare drop.json exit.json --threshold 1e9

exits 3 rosehip bench --baseline ./missing.so
has 'the baseline: cannot load ./missing.so'
exits 3 rosehip bench --baseline "$build/tests/fake-cuda/libcuda.so.1"
has 'is not a HIP runtime'

# While one side works the other is stopped, and an interrupt keeps the rows that are done.
rm -f hung
FAULT=hang env --default-signal=INT rosehip bench -q -n 1 -w large:8K,large:4K --from pinned --baseline "$FAULTY" \
  --json interrupted.json >out 2>&1 &
bench=$!
wait_for hung
mapfile -t sides < <(grep -ls "^PPid:[[:space:]]$bench\$" /proc/[0-9]*/status)
states=$(awk '/^State/ { print ($2 == "T" ? "stopped" : "going") }' "${sides[@]}" | sort | xargs)
libraries=$(grep -l faulty_runtime "${sides[@]/%status/maps}" "/proc/$bench/maps" | wc -l)
kill -INT $bench $bench
status=0
wait $bench || status=$?
((status == 130)) || fail "an interrupt gave status $status"
[[ $states == 'going stopped' ]] || fail "the sides were: $states"
((libraries == 1)) || fail "$libraries processes loaded the baseline"
holds interrupted.json '.runs[0] | .interrupted and [.rows[].size] == [8192]'
[[ ! -e ${sides[0]} && ! -e ${sides[1]} ]] || fail "a side outlived the benchmark"

# So does a reader that goes away.
mkfifo pipe
exec 4<>pipe
exec 5>pipe 4<&-
exits 130 env --default-signal=PIPE sh -c 'rosehip bench -q -n 1 -w large,latency --json piped.json >&5'
holds piped.json '.runs[0] | .interrupted and (.rows | length == 5)'
