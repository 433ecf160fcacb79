# shellcheck shell=bash disable=SC2154
# Runs darktable-cli on PoCL. The script that sources this sets $work to a folder.

# darktable disables a CPU device unless its settings already have an entry for it. It also quotes its -I folder, and
# PoCL 3 takes the quotes for part of the name.
prepare_darktable() {
  local entry
  entry=cldevice_v4_$(POCL_CACHE_DIR=$work/pocl /usr/bin/python3 -c 'import pyopencl
print("".join(filter(str.isalnum, pyopencl.get_platforms()[0].get_devices()[0].name.lower())))')
  darktable_settings=(--conf opencl=TRUE --conf opencl_disable_drivers_blacklist=TRUE
    --conf "$entry=0 1000 0 16 16 128 0 0 0 0"
    --conf "${entry}_building=-cl-fast-relaxed-math -I/usr/share/darktable/kernels")
  /usr/bin/python3 -c 'import numpy, sys
sys.stdout.buffer.write(b"PF\n2000 1500\n-1.0\n" + numpy.random.default_rng(1).random(9_000_000, "f").tobytes())' \
    >"$work/in.pfm"
}

# run_darktable [WRAPPER...]: prints a digest of the picture.
run_darktable() {
  rm -f out.pfm # Or darktable would choose another name.
  "$@" darktable-cli "$work/in.pfm" out.pfm --width 1600 --hq true --core -d perf "${darktable_settings[@]}" >log
  if ! grep -q 'processed .* on GPU' log || grep 'processed .* on CPU' log >&2; then
    echo "darktable did not process the image with OpenCL" >&2
    return 1
  fi
  md5sum <out.pfm
}
