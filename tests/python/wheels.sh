#!/usr/bin/env bash
# Usage: tests/python/wheels.sh
# Has pip build the package twice, with no index to fetch from, and runs the tests on what it installs:
#   - a wheel of the checkout, on conda-forge's PyOpenCL, ocl-icd and PoCL. This needs micromamba;
#   - the last commit by its git URL, through a virtual environment of Debian's python3. To save time, that build is
#     unoptimised and has no compiler.

# shellcheck source=tests/python/common.sh
source "$(dirname "$0")/common.sh"

export PIP_NO_INDEX=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
unset CLSLICE_COMPILER

check_wheel_under_conda() {
  micromamba create --quiet --yes --prefix "$work/conda" --override-channels --channel conda-forge \
    pyopencl pocl tqdm pip mypy
  conda/bin/python -m pip wheel --no-deps "$checkout"
  conda/bin/python -m pip install clslice-*.whl
  compgen -G 'conda/lib/python3*/site-packages/clslice/libexec/clslice/clslice-compiler'
  run_suite conda/bin/python
  # Unlike Debian's, this PyOpenCL has types, and mypy finds ours as a user's would.
  conda/bin/python -m mypy --strict --disable-error-code import-untyped tests/pipeline.py
  conda/bin/python -m mypy --strict "$checkout/python/clslice"
}

check_git_url() {
  /usr/bin/python3 -m venv --system-site-packages venv
  CMAKE_ARGS="${CMAKE_ARGS:-} -DCMAKE_BUILD_TYPE=None -DCLSLICE_COMPILER=OFF" \
    venv/bin/python -m pip install "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
  mv venv "moved venv"
  CLSLICE_COMPILER=off run_suite "moved venv/bin/python"
}

check_wheel_under_conda
check_git_url
