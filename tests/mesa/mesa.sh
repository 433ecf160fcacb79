#!/usr/bin/env bash
# Usage: tests/mesa/mesa.sh BUILD_FOLDER [t760|g52|g610|polaris10...]
# Compiles kernels and their twins with Mesa's own compilers for GPUs that are not here, and compares them.
# Debian 13's Mesa is unpacked into BUILD_FOLDER/mesa and runs under qemu-user. No kernel runs.

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

[[ -x ${1:-}/libexec/clslice/clslice-compiler ]] || exit_with_usage "${1:-}"
build=$(realpath "$1")
shift
(($# > 0)) || set -- t760 g52 g610 polaris10

declare -A mali_ids=([t760]=750 [g52]=7212 [g610]=a867)
packages=(mesa-opencl-icd mesa-drm-shim libclblast-dev ocl-icd-opencl-dev opencl-clhpp-headers libfmt-dev)

# prepare ARCHITECTURE CPU. Unpacks Mesa, and builds the subject against it.
prepare() {
  local root=$build/mesa/$1 compiler=$2-linux-gnu-g++
  command -v "$compiler" >/dev/null || install_packages "g++-${2/_/-}-linux-gnu"
  unpack_packages "$root" "$1" trixie "${packages[@]}"
  echo libRusticlOpenCL.so.1 >"$root/rusticl.icd"
  "$compiler" -std=c++17 -o "$root/subject" -Iinclude -Isrc -Itests -idirafter "$root/usr/include" -DFMT_HEADER_ONLY \
    -DCL_HPP_ENABLE_EXCEPTIONS -DCL_{TARGET,HPP_TARGET,HPP_MINIMUM}_OPENCL_VERSION=120 \
    -DCOMPILER_PATH="\"$build/libexec/clslice/clslice-compiler\"" -DPROJECT_PATH="\"$PWD\"" \
    tests/mesa/subject.cpp src/facts/{protocol,formula}.cpp src/core/{fields,text}.cpp src/slicing/{geometry,layout,sampling}.cpp \
    "$root/usr/lib/$2-linux-gnu"/lib{clblast,OpenCL}.so -Wl,--allow-shlib-undefined 2> >(grep -v 'needed by' >&2)
}

declare -A prepared
logs=()
for gpu in "$@"; do
  # Debian builds the stand-in for each kernel driver only for the machines that have such a GPU.
  if [[ -v mali_ids[$gpu] ]]; then
    architecture=arm64 cpu=aarch64 shim=panfrost
    settings=(RUSTICL_ENABLE=panfrost "PAN_GPU_ID=${mali_ids[$gpu]}" {MIDGARD,BIFROST}_MESA_DEBUG=shaderdb)
  else
    architecture=amd64 cpu=x86_64 shim=amdgpu
    settings=(RUSTICL_ENABLE=radeonsi "AMDGPU_GPU_ID=$gpu" 'AMD_DEBUG=cs,asm,stats' radeonsi_debug_disassembly=true)
  fi
  [[ -v prepared[$architecture] ]] || prepare $architecture $cpu
  prepared[$architecture]=yes

  echo "Compiling for $gpu"
  root=$build/mesa/$architecture
  logs+=("$build/mesa/$gpu.log")
  # Without variants, rusticl compiles each kernel once, in the form that takes offsets.
  env "${settings[@]}" RUSTICL_DEBUG=no_variants MESA_SHADER_CACHE_DISABLE=true OCL_ICD_VENDORS="$root/rusticl.icd" \
    "qemu-$cpu" -L "$root" -E LD_PRELOAD="$root/usr/lib/$cpu-linux-gnu/lib${shim}_noop_drm_shim.so" "$root/subject" \
    >"${logs[-1]}" 2>&1 || {
    tail -n 20 "${logs[-1]}" >&2
    exit 1
  }
done
tests/mesa/report.py "${logs[@]}"
