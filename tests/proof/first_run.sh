#!/usr/bin/env bash
# Usage: first_run.sh BUILD_FOLDER [PROGRAM...]
# Times the first run of darktable, hashcat and pyopencl on PoCL, plain and under clslice, each with every cache empty.
# REPEATS is the number of runs of each. Use an idle machine.

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

[[ -x ${1:-}/bin/clslice ]] || exit_with_usage "${1:-}"
build=$(realpath "$1") here=$PWD/tests/proof
shift
(($# > 0)) || set -- darktable hashcat pyopencl

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OCL_ICD_VENDORS=$build/tests/vendors/pocl POCL_AFFINITY=1 CLSLICE_RUNTIME_DIR=$work/runtime

# Each of these takes a wrapper, and prints what should be the same with any.

run_darktable() {
  /usr/bin/python3 -c 'import numpy, sys
sys.stdout.buffer.write(b"PF\n2000 1500\n-1.0\n" + numpy.random.default_rng(1).random(9_000_000, "f").tobytes())' >in.pfm
  "$@" darktable-cli in.pfm out.pfm --width 1600 --hq true --core --conf opencl=TRUE \
    --conf opencl_disable_drivers_blacklist=TRUE --conf opencl_use_cpu_devices=TRUE >/dev/null
  md5sum <out.pfm
}

run_hashcat() {
  "$@" hashcat --quiet --force -D 1 -m 0 -a 3 -O --potfile-disable "$(printf zq7w | md5sum | cut -d' ' -f1)" '?l?l?d?l'
}

run_pyopencl() { "$@" /usr/bin/python3 "$here/algorithms.py" sort; }

# first_run PROGRAM OUTPUT [WRAPPER...]: prints the milliseconds.
first_run() (
  home=$(mktemp -d -p "$work")
  cd "$home"
  export HOME=$home XDG_CACHE_HOME=$home/cache XDG_DATA_HOME=$home/data XDG_CONFIG_HOME=$home/config
  export POCL_CACHE_DIR=$home/pocl
  start=${EPOCHREALTIME//[.,]/}
  "run_$1" "${@:3}" >"$2"
  echo $(((${EPOCHREALTIME//[.,]/} - start) / 1000))
)

for program in "$@"; do
  declare -F "run_$program" >/dev/null || exit_with_usage "$program"
  for ((repeat = 0; repeat < ${REPEATS:-1}; ++repeat)); do
    rm -f "$work/report.json"
    plain=$(first_run "$program" "$work/plain")
    sliced=$(first_run "$program" "$work/sliced" "$build/bin/clslice" run --report "$work/report.json" --)
    cmp "$work/plain" "$work/sliced"
    jq -er --arg program "$program" --argjson plain "$plain" --argjson sliced "$sliced" 'select(.kernels != []) |
      "\($program): \($plain) ms plain, \($sliced) ms under clslice, \(100 * $sliced / $plain - 100 | round)% added " +
      "(target 15%); kernels: \(.kernels | group_by(.route) | map("\(length) \(.[0].route // "uncut")") | join(", "))"' \
      "$work/report.json"
  done
done
