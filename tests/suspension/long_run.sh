#!/usr/bin/env bash
# Usage: tests/suspension/long_run.sh BUILD_FOLDER SEED COUNT
# Shares COUNT random kernels among three drivers. Those that compile faster get more.

set -euo pipefail
build=$(realpath "$1") seed=$2 count=$3
vendors=$build/tests/vendors
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# No kernel comes twice, so what the caches gather is thrown away.
export XDG_CACHE_HOME=$work CLSLICE_ARBITER=off CLSLICE_RUNTIME_DIR=$work/runtime
export RUSTICL_ENABLE=llvmpipe LP_CL=1 OCLGRIND_DATA_RACES=1 REFERENCE_VENDORS=$vendors/oclgrind/oclgrind.icd

status=0
# run DRIVER COUNT [ARGUMENT...]
run() {
  (($2 > 0)) || return 0
  OCL_ICD_VENDORS=$vendors/$1/$1.icd "$build/bin/clslice-suspension" seed="$seed" count="$2" "${@:3}" 2>&1 |
    tee "$work/log" || status=1
  # Oclgrind's reports leave the exit status alone.
  if grep -qE $'\t(Kernel|Entity):|OCLGRIND FATAL ERROR' "$work/log"; then status=1; fi
  seed=$((seed + 20 * $2)) # Past the seeds that it passed over, too.
}

for share in oclgrind:60 rusticl:25 pocl:15; do
  kernels=$((count * ${share#*:} / 100))
  run "${share%:*}" $((kernels - kernels / 10))
  run "${share%:*}" $((kernels / 10)) linked=1
done
exit $status
