#!/usr/bin/env bash
# Usage: tests/suspension/long_run.sh BUILD_FOLDER SEED COUNT
# Shares COUNT random kernels among three drivers, and runs them in batches on every core. Oclgrind gets most, because
# it compiles fastest and also checks for races.

set -euo pipefail
build=$(realpath "$1") seed=$2 count=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
batch_kernels=300

export build work CLSLICE_ARBITER=off CLSLICE_RUNTIME_DIR=$work/runtime RUSTICL_ENABLE=llvmpipe LP_CL=1
export OCLGRIND_DATA_RACES=1 OCLGRIND_NUM_THREADS=1 REFERENCE_VENDORS=$build/tests/vendors/oclgrind/oclgrind.icd

# list_batches DRIVER COUNT LINKED
list_batches() {
  local left kernels
  for ((left = $2; left > 0; left -= kernels)); do
    kernels=$((left < 2 * batch_kernels ? left : batch_kernels))
    echo "$1 $seed $kernels $3"
    seed=$((seed + 20 * kernels)) # Past the seeds that it passes over, too.
  done
}

# run_batch DRIVER SEED COUNT LINKED
run_batch() {
  local status=0 log=$work/$2.log fuels=3
  [[ $1 != oclgrind ]] || fuels=1 # Its time goes into running a kernel, and that of the others into compiling it.
  # No kernel comes twice, so what the caches gather is thrown away.
  XDG_CACHE_HOME=$work/$2 OCL_ICD_VENDORS=$build/tests/vendors/$1/$1.icd \
    "$build/bin/clslice-suspension" seed="$2" count="$3" linked="$4" fuels=$fuels >"$log" 2>&1 || status=1
  rm -rf "${work:?}/$2"
  cat "$log"
  # Oclgrind's reports leave the exit status alone.
  if grep -qE $'\t(Kernel|Entity):|OCLGRIND FATAL ERROR' "$log"; then status=1; fi
  ((status == 0)) || echo "FAILED on $1: seed=$2 count=$3 linked=$4 fuels=$fuels"
  return $status
}
export -f run_batch

for share in rusticl:4 pocl:6 oclgrind:90; do
  kernels=$((count * ${share#*:} / 100))
  linked=$((kernels / 10))
  [[ $share != rusticl:* ]] || linked=0 # rusticl 22.3 cannot link a third of these programs, even without clslice.
  list_batches "${share%:*}" $((kernels - linked)) 0
  list_batches "${share%:*}" $linked 1
done | xargs -L 1 -P "$(nproc)" bash -c 'run_batch "$@"' run_batch
