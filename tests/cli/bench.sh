#!/usr/bin/env bash
# rosehip bench: every workload on both back ends, and the choice of rows.
source "$(dirname "$0")/common.sh"

rows='.runs[0].rows'
names="[${rows}[] | \"\(.workload) \(.case) \(.size)\"]"

# Nothing may fail or be skipped, with a second device for the peer rows.
ROSEHIP_DEVICES=cpu:2 exits 0 rosehip bench --quick -n 1 --sizes 70001 --json cpu.json --csv cpu.csv
has ' 0 failed, 0 skipped'
holds cpu.json '.format == "rosehip-bench" and .version == 1'
holds cpu.json "([${rows}[].workload] | unique | length) == $(rosehip bench --help | sed -n '/^Workloads/,/^$/p' | grep -v 'only when named' | grep -c '^  ')"
holds cpu.json "[${rows}[].rosehip.seconds[0] > 0] | all"
holds cpu.json '.runs[0].facts | .uuid != "" and .pci == "" and .cpu != "" and .rosehip != ""'
[[ $(wc -l <cpu.csv) == $(jq "($rows | length) + 1" cpu.json) ]] || fail "the CSV lacks rows"
has '^"large","pinned>device",70001,70001,GB/s,measured,[0-9]' cpu.csv
exits 0 rosehip compare cpu.json cpu.json

exits 0 on_gpus 2 rosehip bench --quick -n 1 --sizes 70001
has 'PCI 0000:f0:00\.0'
has ' 0 failed, 0 skipped'

exits 0 rosehip bench -q -n 2 -w 'Large, latency:1 KiB' -s 4k..20K --from Pinned --json chosen.json
holds chosen.json "$names == [\"large pinned>device 4096\", \"large pinned>device 16384\",
  \"large pinned>device 20480\", \"latency pinned>device 1024\"]"
holds chosen.json "$rows | all(.rosehip.seconds | length == 2)"

ROSEHIP_DEVICES=cpu:4 exits 0 rosehip bench -q -n ' 1' -w memset --case 1D -s '65, 536' -d 0,2-3 --json some.json
holds some.json "[.runs[].facts.device] == [\"0\", \"2\", \"3\"] and [${rows}[].size] == [65, 536]"
ROSEHIP_DEVICES=cpu:2 exits 0 rosehip bench -q -w alloc --case managed -d all --cores 1 --busy \
  --direct --json both.json
holds both.json '[.runs[].facts | [.device, .cpus]] == [["0", "1"], ["1", "1"]]'
holds both.json '.runs[0].facts.conditions == "quick, busy, cores=1, ROSEHIP_DIRECT=1"'

exits 0 rosehip bench -q -w lookup:1K
has '^ hipPointerGetAttributes 1K +[0-9]'
exits 0 rosehip bench -q -n 1 -s 8K --from registered --baseline libc
has 'mean of the matrix rows \(4 of 4 measured\)'
exits 0 rosehip bench -q -n 1 -w pinned-warm --case HSA --baseline libc
has 'Rows: 1 measured'

exits 0 rosehip bench -q -w peer
has 'skipped .*there is no second device'

# A size beyond the rings makes them grow, and one beyond the device fails its row alone.
ROSEHIP_DEVICE_MEMORY=200M exits 1 rosehip bench -q -n 1 -w large:4K,large:41M,large:300M,latency \
  --from device --to device --json sizes.json
holds sizes.json "[${rows}[].rosehip | keys[0]] == [\"seconds\", \"seconds\", \"failed\", \"seconds\"]"
exits 1 rosehip bench -q -w host:1T --from pageable
has 'FAILED .* MiB of host memory are needed'

# Only a terminal gets a progress bar.
lacks '\[#* *\]'
exits 0 script --quiet --return --command 'rosehip bench -q -n 1 -w latency' /dev/null
has '\[#{10} {20}\] 1/3 latency device>pinned 4K'
