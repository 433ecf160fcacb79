#!/usr/bin/env bash
# Each kind of fault in a small manual is named, and a manual without faults passes.
set -euo pipefail
check=$(realpath "$(dirname "$0")/../../tools/check_docs.py")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
manual=docs
mkdir $manual src

echo "[Guide]($manual/README.md)" >README.md
echo '[Guide](guide.md#do-i-need-it), [elsewhere](https://example.org/a.md)' >$manual/README.md
printf '%s\n' '# Do I need it?' '~~~' '# A comment' 'f[0](x)' '~~~' | tr '~' '\140' >$manual/guide.md
"$check" .

echo '[Gone](gone.md), [no heading](#a-comment)' >>$manual/guide.md
seq 3000 >$manual/mali.md
echo "// See $manual/moved.md." >src/a.cpp
message=$("$check" . 2>&1) && exit 1
for fault in 'link to gone.md' 'link to #a-comment' 'does not list mali.md' 'moved.md does not exist' 'fewer than 3000'; do
  grep -F "$fault" <<<"$message"
done
