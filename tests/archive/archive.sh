#!/usr/bin/env bash
# Usage: tests/archive/archive.sh armhf|arm64|x86-64
# Unpacks what tools/archive built, checks its symbols, and uses it under qemu-user on old systems:
#   Debian 11    glibc 2.31, with Oclgrind's library in libmali's place, and then PoCL behind an ICD loader
#   CentOS 7     glibc 2.17, which micromamba fetches. There is none for armhf, and a driver only for x86-64

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"
# shellcheck source=packaging/portable/target.sh
source packaging/portable/target.sh
# shellcheck source=packaging/portable/stubs.sh
source packaging/portable/stubs.sh
# shellcheck source=tests/archive/symbols.sh
source tests/archive/symbols.sh

choose_target "${1:-}" || exit_with_usage "${1:-}"
cpu=${triplet%%-*}
debian=$folder/debian11
conda=$folder/centos7

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

[[ -f $archive ]] || fail "there is no archive yet; run: tools/archive $architecture"
[[ $architecture == armhf || -d $conda ]] || command -v micromamba >/dev/null ||
  fail "the test on glibc 2.17 needs micromamba, to fetch that glibc from conda-forge"
install_packages qemu-user jq g++

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/a folder/$name"
compiler=$prefix/libexec/clslice/clslice-compiler
export XDG_CONFIG_HOME=$work/config CLSLICE_RUNTIME_DIR=$work/runtime LD_BIND_NOW=1
unset LD_LIBRARY_PATH OPENCL_LAYERS

# Keeps a command's output in $work/log, and shows it only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$*"; }
}

expect_line() {
  grep -qEx -- "$1" "$work/log" || { cat "$work/log" >&2 && fail "no line matches '$1'"; }
}

# expect_silence CHECK ARGUMENT... Runs it on each file that the system's loader reads.
expect_silence() {
  local file faults
  for file in "$prefix"/{bin/clslice{,-matmult,-frames},lib/libclslice.so.0,lib/clslice/libOpenCL.so.1}; do
    [[ -f $file ]] || fail "${file#"$prefix/"} is missing"
    faults=$("$@" "$file" 2>&1 || true)
    [[ -z $faults ]] || fail "$1, in ${file#"$prefix/"}:"$'\n'"$faults"
  done
}

check_files() {
  local file kernel
  mkdir "${prefix%/*}"
  tar -C "${prefix%/*}" -xf "$archive"
  expect_silence wrong_needs
  expect_silence wrong_runtime_symbols
  [[ $(readelf --segments "$compiler") != *@(INTERP|DYNAMIC)* ]] || fail "the compiler is not static"
  for file in "$compiler" "$prefix"/bin/*; do
    kernel=$(readelf --notes "$file" | sed -n 's/.*OS: Linux, ABI: //p')
    printf '%s\n' "$kernel" 3.10 | sort -CV || fail "$file needs Linux $kernel"
  done
  ! grep -rlF "$PWD/" "$prefix" || fail "those files name the sources or the build"
  for file in libc6 gcc-12-base llvm-14-dev spirv-tools; do
    [[ -s $prefix/share/doc/clslice/licences/$file ]] || fail "the licence of $file is missing"
  done
}

# cross_compile SOURCE OUTPUT OPTION...
cross_compile() {
  quietly "$triplet-g++" -std=c++17 -DCL_TARGET_OPENCL_VERSION=110 -idirafter "$debian/usr/include" "$1" -o "$work/$2" \
    -B "$folder/stubs" -Wl,--wrap=__libc_start_main,--as-needed "${@:3}"
}

prepare() {
  local subject
  unpack_packages "$debian" "$debian_architecture" bullseye oclgrind pocl-opencl-icd ocl-icd-libopencl1 libstdc++-10-dev \
    opencl-c-headers
  # As on an old board: with the headers of GCC 10's libstdc++, and for its shared library.
  for subject in plain linked; do
    cross_compile "tests/archive/$subject.cpp" "$subject" -nostdinc++ -isystem"$debian"/usr/include/{,"$triplet"/}c++/10 \
      -I "$prefix/include" -L "$prefix/lib" -Wl,--allow-shlib-undefined,-rpath,"$prefix/lib" -lclslice \
      "$folder/stubs/libOpenCL.so.1" "$debian/usr/lib/$triplet/libstdc++.so.6"
  done
  cross_compile tests/archive/newer_calls_test.cpp newer_calls -D_FILE_OFFSET_BITS=64 -static-libstdc++ \
    -Wl,--gc-sections,--wrap={pthread_cond_clockwait,__cxa_thread_atexit}
  cross_compile tests/archive/importer.cpp importer
  cross_compile tests/run/programs/old_driver.cpp old_driver.so -shared -fPIC
  quietly g++ -std=c++17 tests/archive/old_kernel.cpp -o "$work/old_kernel"

  # This machine cannot execute the compiler by itself.
  mv "$compiler" "$compiler.real"
  printf '#!/bin/sh\nexec %s -r 3.10 "%s"\n' "$(command -v "qemu-$cpu")" "$compiler.real" >"$compiler"
  chmod +x "$compiler"
}

# use_system GLIBC FOLDER... The emulated system then has the libraries of those folders, the later ones first.
# qemu takes a path from this machine if the system lacks it, so each place where the loader looks first has them all.
use_system() {
  local source
  glibc=$1 system=$work/glibc-$1
  mkdir -p "$system"/{etc,lib}
  for source in "${@:2}"; do ln -sf "$source"/*.so* "$system/lib"; done
  ln -s . "$system/lib/$triplet"
  ln -s lib "$system/lib64"
  touch "$system"/etc/ld.so.{cache,conf}
  emulator=("qemu-$cpu" -L "$system" -r 3.10)
  export XDG_CACHE_HOME=$system/cache
  expect_silence missing_from "$system/lib"
  emulated "$work/newer_calls"
  emulated -E CLSLICE_OPENCL_LIBRARY="$work/old_driver.so" -E LD_LIBRARY_PATH="$prefix/lib/clslice" "$work/importer"
  expect_line '1 42 -5'
}

emulated() { quietly timeout 600 "$work/old_kernel" "${emulator[@]}" "$@"; }

# expect_report ROUTE. The plain subject has just run, and its kernel must have been sliced by that route.
expect_report() {
  expect_line "Right on glibc $glibc"
  jq --exit-status ".kernels[0] | .route == \"$1\" and .slices >= 4" "$work/report.json" >/dev/null ||
    fail "the kernel did not take the route '$1': $(cat "$work/log" "$work/report.json")"
}

# expect_route ROUTE OPTION...
expect_route() {
  emulated "$prefix/bin/clslice" run --report "$work/report.json" "${@:2}" -- "${emulator[@]}" "$work/plain"
  expect_report "$1"
}

# use_driver ROUTE... Those are the ways into the program that this system allows.
use_driver() {
  local route
  emulated "$prefix/bin/clslice" doctor --json --log /dev/null
  sed -n '/^{/,/^}/p' "$work/log" >"$work/doctor.json"
  quietly jq --exit-status '.compiler.works and .compiler.reads_spirv' "$work/doctor.json"

  for route in "$@"; do expect_route rewritten --route "$route" --max-groups 4; done
  CLSLICE_COMPILER=off expect_route prelude --max-groups 4
  expect_route suspended --suspend always --max-fuel 50

  emulated "$work/linked"
  expect_line 'Caught: .*a length of time that nobody can read.*'
  expect_line Sliced
}

# Its probe launches from a second thread, which Oclgrind cannot bear.
use_matmult() {
  emulated "$prefix/bin/clslice-matmult" --size 70 --probe kernel --resumable off
  expect_line "Verified: yes, against the host's sums"
}

# Like libmali, Oclgrind's library is a whole driver whose symbols have no versions, and it takes no layers.
check_debian_11() {
  use_system 2.31 "$debian"/{usr/,}"lib/$triplet"
  ln -s "$debian/usr/lib/oclgrind/liboclgrind-rt.so" "$system/lib/libmali.so.1"
  ln -sf libmali.so.1 "$system/lib/libOpenCL.so.1"
  [[ -z $(exports_of "$system/lib/libmali.so.1" | awk '/^cl/ && $2 != "-"') ]] || fail "Oclgrind's symbols have versions"
  mkdir -p "$system/usr/lib"
  ln -s "$debian"/usr/lib/llvm-* "$system/usr/lib" # For the headers that Oclgrind's own were compiled from.
  OCLGRIND_PCH_DIR=$(echo "$debian/usr/lib/$triplet"/oclgrind/*) use_driver stand-in preload

  ln -sf "$debian/usr/lib/$triplet/libOpenCL.so.1" "$system/lib"
  echo "$debian/usr/lib/$triplet/libpocl.so.2" >"$work/pocl.icd" # It finds its files by its own path.
  OCL_ICD_VENDORS=$work/pocl.icd use_matmult
}

# Only here is the compiler started as it is on a board, since qemu-user makes the library fork for that.
use_without_emulator() {
  mv "$compiler.real" "$compiler"
  XDG_CACHE_HOME=$work/cache quietly "$work/old_kernel" "$prefix/bin/clslice" run --report "$work/report.json" \
    --route layer --suspend always --max-fuel 50 -- "$system/lib/ld-2.17.so" --library-path "$system/lib" "$work/plain"
  expect_report suspended
}

# The kernel is text inside the program, so a copy can be given a wrong one.
spoil_matmult() {
  local spoilt=$prefix/bin/spoilt-matmult
  sed 's/+= a_part/-= a_part/' "$prefix/bin/clslice-matmult" >"$spoilt"
  chmod +x "$spoilt"
  ! "$spoilt" --size 70 --probe kernel --resumable off >"$work/log" 2>&1 || fail "a wrong product passes"
  expect_line "Verified: NO: [0-9]+ rows differ from the host's sums"
}

# fetch_centos_7 PLATFORM PACKAGE...
fetch_centos_7() {
  [[ ! -f $conda/complete ]] || return 0
  rm -rf "$conda"
  CONDA_OVERRIDE_GLIBC=2.17 quietly micromamba create --yes --prefix "$conda" --platform "$1" \
    --override-channels --channel conda-forge "sysroot_$1=2.17" "${@:2}"
  touch "$conda/complete"
}

check_centos_7() {
  case $architecture in
    armhf) echo "There is no glibc 2.17 for armhf" ;;
    arm64)
      fetch_centos_7 linux-aarch64 libgcc
      use_system 2.17 "$conda"/{lib,*/sysroot/lib64}
      ln -s "$folder/stubs/libOpenCL.so.1" "$system/lib"
      emulated "$prefix/bin/clslice-matmult" --help
      expect_line ' *-x,--size .*'
      emulated "$prefix/bin/clslice" --version
      expect_line '.*[0-9]\.[0-9]+\.[0-9]+'
      ;;
    x86-64)
      fetch_centos_7 linux-64 pocl=3.1
      use_system 2.17 "$conda"/{lib,*/sysroot/lib64}
      # PoCL reads the size of memory below "/", for which qemu would give it the emulated system.
      export OCL_ICD_VENDORS=$conda/etc/OpenCL/vendors HWLOC_FSROOT=/proc/..
      use_driver layer stand-in
      use_matmult
      if [[ $(uname -m) == "$cpu" ]]; then
        use_without_emulator
        spoil_matmult
      fi
      ;;
  esac
}

for step in check_files prepare check_{debian_11,centos_7}; do
  start=$SECONDS
  "$step"
  echo "$architecture: $step passed in $((SECONDS - start)) s"
done
