# shellcheck shell=bash
# What the scripts beside this file share: Debian 13's Mesa under qemu-user, for a GPU that is not here.

# shellcheck source=tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/common.sh"

[[ -x ${1:-}/libexec/clslice/clslice-compiler ]] || exit_with_usage "${1:-}"
build=$(realpath "$1")
shift
(($# > 0)) || set -- t760 g52 g610 polaris10

declare -A mali_ids=([t760]=750 [g52]=7212 [g610]=a867)

# choose_gpu GPU. Unpacks Mesa for it, and sets architecture, cpu, root, and on_gpu, a command that runs a program there.
choose_gpu() {
  local shim settings
  # Debian builds the stand-in for each kernel driver only for the machines that have such a GPU.
  if [[ -v mali_ids[$1] ]]; then
    architecture=arm64 cpu=aarch64 shim=panfrost settings=(RUSTICL_ENABLE=panfrost "PAN_GPU_ID=${mali_ids[$1]}")
  else
    architecture=amd64 cpu=x86_64 shim=amdgpu settings=(RUSTICL_ENABLE=radeonsi "AMDGPU_GPU_ID=$1")
  fi
  root=$build/mesa/$architecture
  command -v "$cpu-linux-gnu-g++" >/dev/null || install_packages "g++-${cpu/_/-}-linux-gnu"
  unpack_packages "$root" $architecture trixie mesa-opencl-icd mesa-drm-shim libclblast-dev ocl-icd-opencl-dev \
    opencl-clhpp-headers libfmt-dev
  echo libRusticlOpenCL.so.1 >"$root/rusticl.icd"
  # shellcheck disable=SC2034
  on_gpu=(env "${settings[@]}" MESA_SHADER_CACHE_DISABLE=true OCL_ICD_VENDORS="$root/rusticl.icd"
    "qemu-$cpu" -L "$root" -E LD_PRELOAD="$root/usr/lib/$cpu-linux-gnu/lib${shim}_noop_drm_shim.so")
}
