# shellcheck shell=bash
# What the checker's tests share. Each runs a build of mistakes.hip under `rosehip check`.
# shellcheck source=tests/cli/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/common.sh"
marks=$here/../check/mistakes.hip
program=

# passes NAME: the corrected twin keeps its output and its exit status.
passes() {
  exits 42 rosehip check -o found.json -- "$program" "$1" right
  has "^$1 ran$"
  lacks ERROR
  holds found.json '.findings == [] and .exit_status == 42'
}

# catches NAME KIND MESSAGE [UNSEEN_ROLE]: the mistake is the one finding, which names each line
# that the source marks for it. The twin has none.
catches() {
  local line role
  exits 1 rosehip check -o found.json -- "$program" "$1" wrong
  has "^$2: .*$3"
  holds found.json "[.findings[].kind] == [\"$2\"]"
  while IFS=: read -r line role; do
    [[ $role == "${4:-}" ]] && continue
    has "$role at .*mistakes.hip:$line in "
    holds found.json ".findings[0].places[] | select(.role == \"$role\").frames[0].line == $line"
  done < <(grep -nE "// ([a-z_]+, )*$1(, [a-z_]+)*: " "$marks" | sed 's/:.*: /:/')
  passes "$1"
}

# What the calls alone reveal, in any binary and on any device.
catches_calls() {
  catches copies race 'a copy reads bytes 40 to 79 .* which a fill in another stream writes'
  catches free_early race 'a free releases bytes 0 to 4003'
  catches unwritten unwritten 'a download reads bytes 2002 to 4003'
  catches copy_past out-of-bounds 'a copy writes 4004 bytes at offset 4 of a device allocation'
  catches double_free double-free 'a pinned allocation of 4004 bytes is freed a second time'
  catches inner_free bad-free 'at offset 4 of a device allocation'
  catches leak leak 'a device allocation of 4004 bytes is never freed'
  for name in kernels last_unwritten own_memory host_functions word_waits hsa_frees threads; do
    passes $name
  done
}
