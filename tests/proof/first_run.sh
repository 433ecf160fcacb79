#!/usr/bin/env bash
# Usage: first_run.sh BUILD_FOLDER [PROGRAM...]
# Times the first run of darktable, hashcat, pyopencl and sasmodels on PoCL, plain and under clslice, each with every
# cache empty. REPEATS is the number of runs of each. Use an idle machine, or else go by the CPU time.

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

[[ -x ${1:-}/bin/clslice ]] || exit_with_usage "${1:-}"
build=$(realpath "$1") here=$PWD/tests/proof
shift
(($# > 0)) || set -- darktable hashcat pyopencl sasmodels

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OCL_ICD_VENDORS=$build/tests/vendors/pocl POCL_AFFINITY=1 CLSLICE_RUNTIME_DIR=$work/runtime

# shellcheck source=tests/proof/darktable.sh
source "$here/darktable.sh"

# Each run_ function takes a wrapper, and prints what should be the same with any.

run_hashcat() {
  "$@" hashcat --quiet --force -D 1 -m 0 -a 3 -O --potfile-disable "$(printf zq7w | md5sum | cut -d' ' -f1)" '?l?l?d?l'
}

run_pyopencl() { "$@" /usr/bin/python3 "$here/algorithms.py" sort; }

run_sasmodels() { "$@" /usr/bin/python3 "$here/scattering.py"; }

# first_run PROGRAM OUTPUT [WRAPPER...]: prints its times in seconds, as JSON.
first_run() (
  home=$(mktemp -d -p "$work")
  cd "$home"
  export HOME=$home XDG_CACHE_HOME=$home/cache XDG_DATA_HOME=$home/data XDG_CONFIG_HOME=$home/config
  export POCL_CACHE_DIR=$home/pocl
  TIMEFORMAT='{"wall": %3R, "user": %3U, "system": %3S}'
  { time "run_$1" "${@:3}" >"$2" 2>&3; } 3>&2 2>times.json || exit
  sed -E 's/([0-9]),([0-9])/\1.\2/g' times.json # The locale may have a decimal comma.
)

for program in "$@"; do
  declare -F "run_$program" >/dev/null || exit_with_usage "$program"
  [[ $program != darktable ]] || prepare_darktable
  for ((repeat = 0; repeat < ${REPEATS:-1}; ++repeat)); do
    rm -f "$work/report.json"
    plain=$(first_run "$program" "$work/plain")
    sliced=$(first_run "$program" "$work/sliced" "$build/bin/clslice" run --report "$work/report.json" --)
    cmp "$work/plain" "$work/sliced"
    jq -er --arg program "$program" --argjson plain "$plain" --argjson sliced "$sliced" '
      def cpu: .user + .system;
      def added(f): "\(100 * ($sliced | f) / ($plain | f) - 100 | round)% added";
      select(.kernels != []) |
      "\($program): \($plain.wall) s plain, \($sliced.wall) s under clslice, \(added(.wall)) (target 15%); " +
      "CPU: \($plain | cpu * 1000 | round / 1000) s plain, \(added(cpu)); " +
      "kernels: \(.kernels | group_by(.route) | map("\(length) \(.[0].route // "uncut")") | join(", "))"' \
      "$work/report.json"
  done
done
