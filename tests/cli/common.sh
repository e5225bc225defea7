# shellcheck shell=bash
# What the tests of the command line share. Each is run as `NAME.sh BUILD_FOLDER`, works in a
# folder of its own, and ends at its first failure.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$here/results-v1.json" sample.json

unset ROSEHIP_LOG ROSEHIP_DIRECT ROSEHIP_DEVICE_MEMORY {HIP,ROCR,CUDA}_VISIBLE_DEVICES HSA_USE_SVM
export PATH=$build/bin:$PATH ROSEHIP_DEVICES=cpu FAULTY=$build/tests/lib/libfaulty_runtime.so

fail() {
  echo "FAILED at ${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}: $*"
  cat out
  exit 1
}

# exits STATUS COMMAND...: runs the command, and keeps what it prints in `out`.
exits() {
  local status=0
  "${@:2}" >out 2>&1 || status=$?
  ((status == $1)) || fail "'${*:2}' gave status $status, not $1"
}

# has PATTERN [FILE], lacks PATTERN [FILE]
has() { grep -Eq -- "$1" "${2:-out}" || fail "${2:-the output} lacks '$1'"; }
lacks() { ! grep -Eq -- "$1" "${2:-out}" || fail "${2:-the output} has '$1'"; }

# holds FILE JQ_CONDITION
holds() { jq -e "$2" "$1" >/dev/null || fail "$1 does not satisfy $2"; }

# refuses PATTERN ARGUMENT...: rosehip takes the arguments as bad input, and says why.
refuses() {
  exits 2 rosehip "${@:2}"
  has "$1"
}

# on_gpus COUNT [VARIABLE=VALUE...] COMMAND...: runs over the fake driver.
on_gpus() {
  env ROSEHIP_DEVICES=auto LD_LIBRARY_PATH="$build/tests/fake-cuda" FAKE_CUDA_DEVICES="$1" "${@:2}"
}

# wait_for FILE
wait_for() {
  local tries
  for ((tries = 0; tries < 1200; tries++)); do
    [[ -s $1 ]] && return
    sleep 0.05
  done
  fail "$1 never came"
}
