# shellcheck shell=bash
# What the scripts beside this file share. Sourcing it moves to a temporary folder that holds a copy of the tests.

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/tests"
cp "$checkout"/tests/python/*.py "$checkout/examples/pipeline.py" "$work/tests"
cd "$work"
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config CLSLICE_RUNTIME_DIR=$work/runtime CLSLICE_ARBITER=off
unset PYTHONPATH LD_LIBRARY_PATH OPENCL_LAYERS

# run_suite PYTHON [UNITTEST_OPTION...]
run_suite() {
  "$1" -m unittest discover --start-directory "$work/tests" "${@:2}"
}
