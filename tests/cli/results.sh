#!/usr/bin/env bash
# The results file, through rosehip compare and rosehip report.
source "$(dirname "$0")/common.sh"

# changed JQ_FILTER: writes new.json, from the sample of format version 1.
changed() { jq "$1" sample.json >new.json; }
upload='.runs[0].rows[0].rosehip'

exits 0 rosehip compare sample.json sample.json
has '^Regressions: 0; improvements: 0; rows compared: 8;'
changed "$upload.seconds |= map(. * 2)"
exits 1 rosehip compare sample.json new.json
has 'SLOWER matrix pageable>device 4K: 4\.10 to 2\.05 GB/s, 0\.500x'
exits 0 rosehip compare new.json sample.json
has 'faster matrix pageable>device 4K'
exits 0 rosehip compare sample.json new.json --threshold 150%
changed "$upload.seconds |= map(. * 1.05)"
exits 0 rosehip compare sample.json new.json
exits 1 rosehip compare sample.json new.json --threshold '2.5 %'
changed "$upload.seconds = [0.7e-6, 1.3e-6, 2e-6]" # Slower, but within its own noise.
exits 0 rosehip compare sample.json new.json
changed "$upload = {failed: \"wrong bytes\"}"
exits 1 rosehip compare sample.json new.json
has 'FAILED matrix pageable>device 4K: wrong bytes'
changed '.runs[0].rows += [.runs[0].rows[4] | .workload = "exit"]'
exits 1 rosehip compare sample.json new.json
has 'FAILED exit .*wrong bytes'
changed '.runs += [.runs[0] | .facts.device = "1"]'
exits 1 rosehip compare new.json sample.json
has '^MISSING node7, device 1'
exits 1 rosehip compare sample.json new.json
has '^NEW node7, device 1'
has '^Regressions: 1; .* in one file only: 8\.$' # The sample's failed row.
jq '.runs |= [("numa=0", "numa=1") as $node | .[0] | .facts.conditions = $node]' sample.json >nodes.json
changed '.runs[0].facts.conditions = "numa=1"'
exits 1 rosehip compare nodes.json new.json
has '^MISSING .*, numa=0$'
lacks 'conditions was'
changed '.runs[0].rows[0].case = "other"'
exits 0 rosehip compare sample.json new.json
has 'only in OLD: matrix pageable>device 4K'
has 'only in NEW: matrix other 4K'
changed '.runs[0].rows[].size += 1'
refuses 'no row in common' compare sample.json new.json

# As an editor may save it, and as a later release of the same format may write it.
changed '.later = 1 | .runs[0].facts.later = "1" | .runs[0].rows[0].later = 1'
{ printf '\xEF\xBB\xBF' && sed 's/4096/4096.0/; s/$/\r/' new.json; } >saved.json
exits 0 rosehip compare sample.json saved.json
has 'rows compared: 8;'

head -c 700 sample.json >cut.json
refuses 'cut.json is truncated' compare sample.json cut.json
refuses 'cannot open missing.json' compare missing.json sample.json
refuses 'cannot read \.: Is a directory' compare . sample.json
echo 'workload,case' >table.csv
refuses 'table.csv is not JSON' report table.csv -o page.html
while IFS='#' read -r filter message; do
  changed "$filter"
  refuses "$message" report new.json -o page.html
done <<'CASES'
{traceEvents: []}#not written by 'rosehip bench --json'
.version = 2#format version 2.*use a newer rosehip
.runs = []#no runs
del(.runs[0].rows[2].case)#run 1: row 3: .*case
.runs[0].rows[1].size = -1#row 2: .*negative
.runs[0].rows[0].rosehip.seconds[1] = "1e-6"#row 1: "rosehip": item 2 of "seconds"
CASES
[[ ! -e page.html ]] || fail "a bad file left a page"
refuses 'would overwrite the results' report sample.json -o ./sample.json

exits 0 rosehip report sample.json sample.json -o page.html
[[ $(grep -c '<svg' page.html) == 8 ]] || fail "two runs should have four plots each"
has '<b>4\.00x</b> .* 4 matrix rows' page.html
has '<td>matrix pageable&#62;device 4K<td>4\.10 GB/s<td>1%<td>2\.05 GB/s<td>1%<td>2\.00x' page.html
has '<tr class="bad"><td>alloc hipMalloc 32M<td>1\.00 us.*<td>40\.0x<td>50x' page.html
has 'rosehip failed host .*wrong bytes' page.html
lacks '<script|<link|<img| src=|<title>[Gg]nuplot' page.html
exits 0 rosehip report sample.json --plot ratios -o ratios.svg
has '^<svg' ratios.svg
changed '.runs[0].rows |= .[:1] | del(.runs[0].rows[0].baseline, .runs[0].facts.baseline)'
exits 0 rosehip report new.json -o page.html
refuses "no rows for the plot 'ratios'" report new.json --plot ratios -o ratios.svg
has '^<svg' ratios.svg
changed '.runs[0] |= (.rows = [] | .interrupted = true)'
exits 0 rosehip report new.json -o page.html
has 'was interrupted' page.html
exits 3 env PATH="$build/bin" rosehip report sample.json -o page.html
has 'cannot run gnuplot'

# Names stay text, in the page and on their way through gnuplot.
name=$'<i>"\'`touch ran`\nEND\nsystem "touch ran"'
jq --arg name "$name" '.runs[0].facts[] = $name | .runs[0].rows[] |= (.case = $name | .workload = $name)' \
  sample.json >new.json
exits 0 rosehip report new.json -o page.html
has '&#60;i&#62;&#34;' page.html
lacks '<i>' page.html
[[ ! -e ran ]] || fail "a name was run as a command"
exits 0 env DEVICE_NAME='=1+1,"x"' LD_PRELOAD="$FAULTY" rosehip bench -q -w vmm --csv names.csv
has ",\"'=1\\+1,\"\"x\"\"\"," names.csv
