#!/usr/bin/env bash
# Usage: tests/capi/pipelines.sh EXAMPLE...
# Each of the pipeline examples must stop when told to, and otherwise give the image that whole launches give.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() {
  grep -Eq "$1" log || { cat log && echo "FAILED: $example did not print '$1'" && exit 1; }
}

CLSLICE_EXEMPT='*' "$1" 128 >log 2>&1
mv pipeline.pgm whole.pgm

for example in "$@"; do
  CLSLICE_MAX_GROUPS=16 "$example" 128 >log 2>&1
  expect '\[#{25}\] 100%'
  expect '^tone: completed at 100%'
  cmp whole.pgm pipeline.pgm
  rm pipeline.pgm

  # Of thousands, only those that the driver has already may run: two of full length, or up to 32 very short ones.
  "$example" 4096 0.1 >log 2>&1
  expect '^Stopped after ([12]?[0-9]|3[0-2]) more slices'
  expect '^render: cancelled'
  expect '^blur: cancelled at 0%'
  expect '^tone: cancelled at 0%'
  [[ ! -e pipeline.pgm ]]
done
