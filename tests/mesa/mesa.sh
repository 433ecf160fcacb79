#!/usr/bin/env bash
# Usage: tests/mesa/mesa.sh BUILD_FOLDER [t760|g52|g610|polaris10...]
# Compiles kernels and their twins with Mesa's own compilers for GPUs that are not here, and compares them.
# Debian 13's Mesa is unpacked into BUILD_FOLDER/mesa and runs under qemu-user. No kernel runs.

# shellcheck source=tests/mesa/gpus.sh
source "$(dirname "$0")/gpus.sh"

build_subject() {
  "$cpu-linux-gnu-g++" -std=c++17 -o "$root/subject" -Iinclude -Isrc -Itests -idirafter "$root/usr/include" -DFMT_HEADER_ONLY \
    -DCL_HPP_ENABLE_EXCEPTIONS -DCL_{TARGET,HPP_TARGET,HPP_MINIMUM}_OPENCL_VERSION=120 \
    -DCOMPILER_PATH="\"$build/libexec/clslice/clslice-compiler\"" -DPROJECT_PATH="\"$PWD\"" \
    tests/mesa/subject.cpp src/facts/{protocol,formula}.cpp src/core/{fields,text}.cpp src/slicing/{geometry,layout,sampling}.cpp \
    "$root/usr/lib/$cpu-linux-gnu"/lib{clblast,OpenCL}.so -Wl,--allow-shlib-undefined 2> >(grep -v 'needed by' >&2)
}

declare -A prepared
logs=()
for gpu in "$@"; do
  choose_gpu "$gpu"
  [[ -v prepared[$architecture] ]] || build_subject
  prepared[$architecture]=yes

  echo "Compiling for $gpu"
  logs+=("$build/mesa/$gpu.log")
  # Without variants, rusticl compiles each kernel once, in the form that takes offsets.
  env {MIDGARD,BIFROST}_MESA_DEBUG=shaderdb AMD_DEBUG=cs,asm,stats radeonsi_debug_disassembly=true \
    RUSTICL_DEBUG=no_variants "${on_gpu[@]}" "$root/subject" >"${logs[-1]}" 2>&1 || {
    tail -n 20 "${logs[-1]}" >&2
    exit 1
  }
done
tests/mesa/report.py "${logs[@]}"
