#!/usr/bin/env bash
# Usage: tests/python/installed.sh BUILD_FOLDER [UNITTEST_OPTION...]
# Installs the build as a user's ~/.local, moves that home, and runs the tests there with Debian's python3.

build=$(realpath "${1:?which build folder?}")
# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

HOME=$work/first cmake --install "$build" --prefix "$work/first/.local" >/dev/null
mv first "a home"
HOME="$work/a home" run_suite /usr/bin/python3 "${@:2}"
