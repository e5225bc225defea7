#!/usr/bin/env bash
# usage: sanitized.sh BUILD_FOLDER LEVEL
# Every mistake, in a program built with AddressSanitizer at this optimisation level.
# shellcheck source=tests/check/common.sh
source "$(dirname "$0")/common.sh"
program=$build/tests/bin/mistakes$2

catches write_past out-of-bounds \
  'thread \(41, 0, 0\) of block \(15, 0, 0\) writes 4 bytes at offset 4004 of a device allocation'
catches read_before out-of-bounds 'reads 4 bytes at offset -4 of a managed allocation'
catches write_freed use-after-free 'block \(0, 0, 0\) writes 4 bytes at offset 0 of a freed device'
catches pool_free use-after-free 'of a freed device allocation'
catches read_pageable pageable-access 'reads 4 bytes of pageable host memory'
catches write_unregistered pageable-access 'writes 4 bytes of pageable host memory'
catches host_reads host-access 'the host reads 4 bytes at offset 28'
catches host_copies host-access 'the host writes 400 bytes at offset 0'
catches host_compares host-access 'the host reads'
lacks ERROR
catches early_read missing-wait 'reads the destination of an asynchronous copy, at offset 4 '
catches early_change missing-wait 'changes the source of an asynchronous copy, at offset 36 '
catches early_rows missing-wait 'at offset 136 of a registered range'
catches kernels race 'a kernel writes bytes 8 to 11 .* which a kernel in another stream writes'
catches scattered race 'a fill writes bytes 199996 to 199999 .* which a kernel in another stream'
catches copy_kernel race 'a kernel reads bytes 36 to 39 .* which a copy in another stream writes'
catches atomics race 'which a fill in another stream writes'
catches last_unwritten unwritten 'bytes 4000 to 4003'
catches copy_past_host out-of-bounds 'only the first 4000 are live'
catches free_registered freed-while-registered 'a registered range of 4004 bytes'
catches unmap_registered freed-while-registered 'a registered range of 4004 bytes'
catches_calls
passes reused_addresses

# These two end the program.
catches read_null out-of-bounds 'through a null or wild pointer'
catches shared_past sanitizer 'stopped a kernel'

# Every thread of this kernel is wrong, and whichever runs first, the finding is the same.
exits 1 rosehip check -o first.json -- "$program" write_freed wrong
holds first.json '.format == "rosehip-check" and .version == 1 and .host_checked and .kernels_checked'
for _ in 1 2 3; do
  exits 1 rosehip check -o again.json -- "$program" write_freed wrong
  cmp first.json again.json
done

# Where hipcc did not link the program, poison would end it. Kernels are checked all the same.
if [[ $2 == -O0 ]]; then
  hipcc -g -fsanitize=address -fPIC -shared -Dmain=run "$marks" -lhsa-runtime64 -o libmistakes.so
  echo 'int run(int, char **); int main(int n, char **v) { return run(n, v); }' |
    clang++-19 -fsanitize=address -x c++ - -L. -lmistakes -Wl,-rpath,. -o foreign
  program=./foreign catches early_change missing-wait 'the host changed the source' accessed
  program=./foreign catches write_past out-of-bounds 'at offset 4004'
fi

# Without the checker the sanitizer works as it always does.
exits 42 "$program" host_reads wrong
exits 1 "$program" write_past wrong
has 'WRITE of size 4'
exits 1 "$program" copy_past_host wrong
has heap-buffer-overflow
