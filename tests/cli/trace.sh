#!/usr/bin/env bash
# rosehip trace, on both back ends.
source "$(dirname "$0")/common.sh"

program=$build/tests/bin/traced
events() { echo "[.traceEvents[] | select(.cat == \"$1\")]"; }

for back_end in env 'on_gpus 1'; do
  # shellcheck disable=SC2086
  exits 0 $back_end rosehip trace -o trace.json -- "$program" careful
  has '^result 20$'
  has '^ +20 .* add_one<int>|^ +20 .* void add_one<int>\(int\*\)'
  has 'none found'
  holds trace.json "$(events kernel) | length == 20 and (map(.tid) | unique | length == 2)"
  holds trace.json "$(events copy) | map([.name, .args.bytes]) | unique ==
    [[\"copy device>pinned\", 4096], [\"copy pinned>device\", 4096]]"
  holds trace.json "[.traceEvents[] | select(.ph == \"M\")] | length == 2"
  holds trace.json "$(events call) | map(select(.name == \"hipLaunchKernel\")) | length == 20"
  holds trace.json "$(events call) | map(select(.name == \"hipDeviceSetLimit\")) | length == 1"
  holds trace.json "$(events call) | any(.name == \"hipSetDevice\" and .args.error == 101)"
  # Work starts no earlier than the call that asked for it, and lasts as long as it really did.
  holds trace.json '[.traceEvents[] | select(.bind_id)] | group_by(.bind_id) |
    length > 20 and all(length == 2 and (sort_by(.flow_in) | .[0].ts <= .[1].ts))'
  # shellcheck disable=SC2086
  exits 0 $back_end rosehip trace -o trace.json "$program" slow
  holds trace.json "$(events kernel) | .[0].dur >= 19000"
done

exits 0 rosehip trace "$program" wasteful
has 'Pageable copies \(calls: 20,'
has 'Allocation in a loop \(calls: 20,'
has 'Registration in a loop \(calls: 20,'
has 'Needless waits \(calls: 10,'

# A program that is killed keeps its trace, and so do the children of a shell.
exits 137 rosehip trace -o killed.json -- "$program" killed
holds killed.json "$(events kernel) | length == 20"
exits 7 rosehip trace -o two.json -- sh -c "'$program' careful && '$program' careful; exit 7"
holds two.json "$(events kernel) | map(.pid) | unique | length == 2"

exits 0 rosehip trace -o empty.json true
has 'made no call'
holds empty.json '.traceEvents == []'
exits 127 rosehip trace -o empty.json ./missing
has 'cannot run ./missing'
refuses "cannot write 'missing/a.json'" trace -o missing/a.json touch ran
[[ ! -e ran ]] || fail "the program ran, though its trace could not be kept"
