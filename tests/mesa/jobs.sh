#!/usr/bin/env bash
# Usage: tests/mesa/jobs.sh BUILD_FOLDER [t760|g52|g610|polaris10...]
# Runs clslice on Mesa's own drivers for GPUs that are not here. It checks the profile that is chosen, that nothing is
# refused or deadlocks, and that each slice reaches the kernel's driver as a job of its own. No kernel runs.

# shellcheck source=tests/mesa/gpus.sh
source "$(dirname "$0")/gpus.sh"

declare -A profiles=([t760]=panfrost-midgard [g52]=panfrost [g610]=panthor)
# Panfrost's SUBMIT and Panthor's GROUP_SUBMIT, by their numbers in the kernel's headers. amdgpu's CS is 0x44.
declare -A submit_ioctls=([t760]=0x40 [g52]=0x40 [g610]=0x49)

# Sets folder to a build of clslice for the architecture.
build_clslice() {
  folder=$build
  if [[ $architecture == arm64 ]]; then
    folder=$build/mesa/clslice
    unpack_packages "$folder-root" arm64 '' "${library_packages[@]}" "${test_library_packages[@]}"
    configure "$folder" --toolchain "$PWD/cmake/toolchains/arm64.cmake" -DCMAKE_FIND_ROOT_PATH="$folder-root" \
      -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 -DCLSLICE_STATIC_RUNTIME=ON -DCLSLICE_TESTS=ON \
      -DCLSLICE_BENCHMARKS=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-g1 >/dev/null
  fi
  compile "$folder" mesa_jobs >/dev/null
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The compiler asks the driver about its macros by running a kernel, so it is left out.
export CLSLICE_COMPILER=off CLSLICE_MAX_GROUPS=4 CLSLICE_OFFSET_SAFE=by_global_id CLSLICE_ARBITER=off
export XDG_CONFIG_HOME=$work CLSLICE_RUNTIME_DIR=$work/runtime

for gpu in "$@"; do
  choose_gpu "$gpu"
  build_clslice
  export CLSLICE_CACHE=$work/$gpu SUBMIT_IOCTL=${submit_ioctls[$gpu]:-0x44}
  timeout 600 "${on_gpu[@]}" "$folder/bin/mesa_jobs" library "${profiles[$gpu]:-amd-rusticl}"
  jobs=$(OPENCL_LAYERS=$folder/lib/libclslice.so CLSLICE_REPORT=$work/$gpu.json \
    timeout 600 "${on_gpu[@]}" "$folder/bin/mesa_jobs" layer)
  slices=$(jq '.kernels[] | select(.name == "by_group_id") | .slices' "$work/$gpu.json")
  echo "layer, by_group_id: $slices slices, $jobs jobs"
  ((slices >= 96 && jobs >= slices))
done
