#!/usr/bin/env bash
# Reports come from strangers, so their text must stay text in the table, and a damaged one must not cost the page.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/devices"

jq '.device.name = "a|b\n<i>[c](d)"' "$project/docs/devices/pocl-3.1.json" >"$work/devices/my (own) board.json"
"$project/tools/device_table" "$work/devices"
grep -F '| [a\|b \<i\>\[c\](d)](devices/my%20%28own%29%20board.json) |' "$work/devices.md"

cp "$work/devices.md" "$work/before.md"
echo '{"format": 2}' >"$work/devices/newer.json"
message=$("$project/tools/device_table" "$work/devices" 2>&1) && exit 1
grep -F 'newer.json cannot be read' <<<"$message"
cmp "$work/before.md" "$work/devices.md"
