#!/usr/bin/env bash
# Usage: proof.sh BUILD_FOLDER PART...
# Runs Debian's builds of real programs on PoCL with slicing forced, and shows from the report that it happened.
# The parts are clblast, pyopencl, hashcat, piglit, sasmodels and darktable; "quick" is a little of the first two.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The programs' own caches start empty. PoCL's is kept, since it takes most of the time and holds no program's binary.
export HOME=$work OCL_ICD_VENDORS=$build/tests/vendors/pocl CLSLICE_RUNTIME_DIR=$work/runtime
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$build/tests/cache/pocl}
export XDG_CACHE_HOME=$work/.cache XDG_DATA_HOME=$work/data XDG_CONFIG_HOME=$work/config  # hashcat ignores HOME.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# sliced MAX_GROUPS PROGRAM...
sliced() { "$build/bin/clslice" run --report report.json --max-groups "$@"; }

# expect_sliced TITLE KERNEL_PATTERN: such a kernel was sliced, and no kernel was kept whole or failed.
expect_sliced() {
  jq -e --arg name "$2" '.kernels | any((.name | test($name)) and .sliced_launches > 0)
                                    and all(.whole_reason == null and .failed_slices == 0)' report.json >/dev/null ||
    fail "$1: $(jq -c '.kernels[] | del(.slice_ms)' report.json)"
  jq -r --arg title "$1" 'def sum(f): [.kernels[] | f] | add;
    "ok: \($title): \(sum(.sliced_launches)) of \(sum(.launches)) launches sliced, \(sum(.slices)) slices, " +
    "\(.kernels | map(select(.route == "suspended")) | length) of \(.kernels | length) kernels suspended"' report.json
}

# blas ROUTINE...
blas() {
  local routine
  local -A kernels=([axpy]=Xaxpy [dot]=Xdot [gemv]=Xgemv [gemm]=Xgemm$ [small_gemm]=XgemmDirect [trsm]=InvertDiag)
  for routine in "$@"; do
    "$build/tests/proof/blas_subject" "$routine" >whole.bin
    sliced 3 "$build/tests/proof/blas_subject" "$routine" >sliced.bin
    [[ -s whole.bin ]] || fail "CLBlast $routine gave nothing"
    cmp whole.bin sliced.bin || fail "CLBlast $routine differs"
    expect_sliced "CLBlast $routine is bit-identical" "^${kernels[$routine]}"
  done
}

# algorithms ALGORITHM...
algorithms() {
  local algorithm cache
  local -A kernels=([reduction]=reduce_kernel [scan]=scan_lev1 [sort]=scan_lev1)
  for algorithm in "$@"; do
    for cache in empty filled; do
      sliced 1 /usr/bin/python3 "$here/algorithms.py" "$algorithm" || fail "PyOpenCL $algorithm"
      expect_sliced "PyOpenCL $algorithm is right, with its cache $cache" "${kernels[$algorithm]}"
    done
  done
}

part_quick() {
  blas axpy dot gemv
  algorithms reduction
}

part_clblast() { blas axpy dot gemv gemm small_gemm trsm; }

part_pyopencl() { algorithms reduction scan sort; }

# crack [WRAPPER...]
crack() {
  local password=zq7w digest
  digest=$(printf %s "$password" | md5sum | cut -d' ' -f1)
  "$@" hashcat --quiet --force -D 1 -m 0 -a 3 -O -n 16 -u 16 --potfile-disable "$digest" '?l?l?d?l' >found ||
    fail "hashcat ended with $?: $(cat found)"
  grep -qx "$digest:$password" found || fail "hashcat found: $(cat found)"
}

cached_kernels() { find .cache/hashcat -name '*.kernel' -printf '%p %T@\n' | sort; }

part_hashcat() {
  crack sliced 1
  expect_sliced "hashcat finds the password, with its cache empty" '^m00000_s'

  local before
  before=$(cached_kernels)
  crack sliced 1
  [[ -n $before && $(cached_kernels) == "$before" ]] || fail "hashcat did not use its cache"
  expect_sliced "hashcat finds the password, with its cache filled under clslice" '^m00000_s'

  rm -r .cache
  crack
  [[ -n $(cached_kernels) ]] || fail "hashcat filled no cache"
  crack sliced 1
  expect_sliced "hashcat finds the password, with its cache filled without clslice" '^m00000_s'
}

part_sasmodels() {
  /usr/bin/python3 "$here/scattering.py" >whole.txt
  sliced 3 /usr/bin/python3 "$here/scattering.py" >sliced.txt
  cmp whole.txt sliced.txt || fail "sasmodels differs"
  expect_sliced "sasmodels is bit-identical" _Iq
}

part_darktable() {
  # shellcheck source=tests/proof/darktable.sh
  source "$here/darktable.sh"
  prepare_darktable
  run_darktable >whole.txt
  run_darktable sliced 64 >sliced.txt
  cmp whole.txt sliced.txt || fail "darktable's picture differs"
  expect_sliced "darktable's picture is bit-identical" .
}

# piglit_results [WRAPPER...]: each test's and subtest's result, and each exit status.
piglit_results() {
  local piglit test
  piglit=$(echo /usr/lib/*/piglit)
  {
    printf '%s\n' "$piglit"/bin/cl-{api,custom}-* "$piglit"/bin/cl-program-{bitcoin-phatk,max-work-item-sizes,predefined-macros}
    find "$piglit/tests/cl/program" -name '*.cl' -o -name '*.program_test' | sort
  } | while read -r test; do
    local command=("$test") status=0
    [[ $test == "$piglit"/bin/* ]] || command=("$piglit/bin/cl-program-tester" "$test")
    timeout 600 "$@" "${command[@]}" >log 2>&1 </dev/null || status=$?
    echo "${test#"$piglit"/} status $status"
    grep -a '^PIGLIT:' log | sed "s|^|${test#"$piglit"/} |" || true
  done
}

part_piglit() {
  piglit_results >whole.txt
  rm -f report.json
  piglit_results env OPENCL_LAYERS="$build/lib/libclslice.so" CLSLICE_MAX_GROUPS=1 CLSLICE_REPORT=report.json >sliced.txt
  diff whole.txt sliced.txt || fail "piglit's results differ"
  grep -q '"result": "pass"' whole.txt || fail "no test of piglit's passes"
  expect_sliced "piglit's $(grep -c ' status ' whole.txt) tests, of which $(grep -c '"result": "pass"' whole.txt) pass, \
and $(grep -c '"subtest"' whole.txt) subtests give the same results" .
}

for part in "$@"; do "part_$part"; done
