#!/usr/bin/env bash
# Usage: tests/corpus/corpus.sh BUILD_FOLDER [PROGRAM[/N]...]
# Reads the kernels of darktable, hashcat, clblast, sasmodels and piglit as they build them on PoCL, counts the
# verdicts, and checks them against Clang's IR. With /N, it reads every Nth build. JOBS limits the processes.

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

[[ -x ${1:-}/bin/clslice && -x $1/libexec/clslice/clslice-compiler ]] || exit_with_usage "${1:-}"
build=$(realpath "$1") here=$PWD/tests/corpus
shift
(($# > 0)) || set -- darktable hashcat clblast sasmodels piglit

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export HOME=$work XDG_CACHE_HOME=$work/cache XDG_DATA_HOME=$work/data XDG_CONFIG_HOME=$work/config
export OCL_ICD_VENDORS=$build/tests/vendors/pocl POCL_CACHE_DIR=$build/tests/cache/pocl RECORDER=$work/recorder.so

g++ -std=c++17 -shared -fPIC -I"$here/.." -o "$RECORDER" "$here/recorder.cpp"
/usr/bin/python3 -B "$here/corpus.py" "$build/bin/clslice" "$@"
