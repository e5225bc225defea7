#!/usr/bin/env bash
# Help, man pages and mistyped arguments.
source "$(dirname "$0")/common.sh"

exits 0 rosehip --version
has '^rosehip [0-9]+\.[0-9]+\.[0-9]+$'
has '^\.SH EXAMPLES' "$build/share/man/man1/rosehip.1"
for command in info bench verify report compare trace check; do
  exits 0 rosehip --help
  has "^  $command "
  exits 0 rosehip $command --help
  has "^  .*rosehip $command"
  exits 0 rosehip $command -h
  has '^Exit status:'
  has "^rosehip.*$command .- " "$build/share/man/man1/rosehip-$command.1"
  has '^\.SH EXAMPLES' "$build/share/man/man1/rosehip-$command.1"
  refuses "unrecognized option '--bogus'" $command --bogus
done
refuses '^Usage'
refuses "no command 'bnech'" bnech
refuses "unexpected argument 'matrix'" bench matrix
refuses "--workloads: there is no workload 'matirx'" bench -w matirx
refuses "'launch' takes no size" bench -w launch:4K
refuses "--sizes: '4Q' is not a size" bench --sizes 4Q
refuses "--sizes: the size '0' is not" bench --sizes 0
refuses "--sizes: the size '2T' is not" bench --sizes 2T
refuses "ends below its start" bench --sizes 1M..4K
refuses "empty item" bench --sizes 4K,,8K
refuses "a comma separates sizes" bench --sizes 1,024K
refuses "a comma separates sizes" bench --sizes 1,048,576
refuses "'65,536' could be one size or two" bench --sizes 65,536
refuses "'1,5 MB' could be one size or two" bench --sizes '1,5 MB'
refuses "--devices: '1' is not a whole number from 3" bench --devices 3-1
refuses "more than 256 values" bench --devices 0-2000000000
refuses "--threshold: '2,5' is not a percentage" compare sample.json sample.json -t 2,5
refuses "--kinds: 'pinnned' is not one of" bench --kinds pinnned
refuses "no row matches" bench -w alloc --from pinned
refuses "--samples: '-1' is not a whole number" bench --samples -1
refuses "not 'cuda', 'libc' or a path" bench --baseline rocm
refuses "name the same file" bench --json a --csv a
refuses "name the same file" bench --json a --csv ./a
refuses "cannot write 'missing/a.json'" bench --json missing/a.json
refuses "cannot write '.': Is a directory" bench --csv .
refuses "there is no device 5" bench --devices 5
refuses "no node 4000" bench --numa 4000
for time in soon nan inf '' 0 -1s 1h30 '1 2' 1h-5m 0,5s 1:30 2fortnights 366d; do
  refuses "--duration: '$time' is not a time" verify --duration "$time"
done
while read -r seconds time; do
  exits 1 rosehip verify --expect-gpus 9 --duration "$time"$'\r'
  has "^Soaking for $seconds s"
done <<'TIMES'
90 90
0.25 250ms
30 30 sec
600 10 Minutes
5400 1h30m
5400 1.5 hrs
93600 1 day 2 hours
TIMES
refuses "there is no device 5" verify --devices 5
refuses "two files are needed" compare sample.json
refuses "-o FILE" report sample.json
refuses "no plot 'pie'" report sample.json --plot pie -o a.svg
refuses "a program to run is needed" trace -o a.json
