# shellcheck shell=bash
# What the scripts beside this file share. Sourcing it moves to the top of the repository.

set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# A folder that was configured with another generator keeps it.
export CMAKE_GENERATOR=Ninja

library_packages=(ocl-icd-opencl-dev opencl-c-headers opencl-clhpp-headers libclblast-dev libcli11-dev
  libtomlplusplus-dev nlohmann-json3-dev libfmt-dev libegl-dev libgles-dev)
# For clslice-compiler, which a cross build leaves out.
compiler_packages=(libclang-dev libclang-cpp-dev llvm-dev spirv-tools spirv-headers)
# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build "${library_packages[@]}" "${compiler_packages[@]}")
# shellcheck disable=SC2034
test_library_packages=(libgtest-dev libgmock-dev librapidcheck-dev)

# exit_with_usage ARGUMENT. Prints the comment at the top of the script; that is a success if ARGUMENT asked for it.
exit_with_usage() {
  sed -n '2,/^$/s/^# //p' "$script" >&2
  [[ $1 == -h || $1 == --help ]] && exit 0
  exit 2
}

# Installs those of the given Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so install the equivalents of these yourself: $*" >&2
    return
  fi

  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One unreachable third-party source fails the update, and need not stop the install.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# unpack_packages ROOT ARCHITECTURE RELEASE PACKAGE... Has apt resolve and fetch the packages as for an empty machine of
# that kind, in a state folder of its own. RELEASE is one of Debian's, or empty for this machine's own.
unpack_packages() {
  local root=$1 architecture=$2 release=$3 state=$1/apt package mirror
  shift 3
  [[ -f $root/packages && $(<"$root/packages") == "$release$*" ]] && return
  rm -rf "$root"
  mkdir -p "$state"/{lists/partial,cache/archives/partial,etc}
  touch "$state/status"
  if [[ -n $release ]]; then
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    echo "deb ${mirror:?apt knows no mirror of Debian} $release main" >"$state/etc/sources.list"
    mkdir "$state/etc/sources.list.d"
  else
    cp -RL /etc/apt/sources.list* "$state/etc"
  fi
  # Ubuntu serves its ARM packages from another host.
  find "$state/etc" -type f -exec sed -i -E \
    's#//[a-z0-9.-]*(archive|security)\.ubuntu\.com/ubuntu#//ports.ubuntu.com/ubuntu-ports#' {} +

  local apt=(apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
    -o Dir::Etc::SourceList="$state/etc/sources.list" -o Dir::Etc::SourceParts="$state/etc/sources.list.d"
    -o Dir::State::Lists="$state/lists" -o Dir::State::Status="$state/status" -o Dir::Cache="$state/cache"
    -o Debug::NoLocking=1)
  echo "Unpacking $architecture packages into $root"
  "${apt[@]}" update || true # As in install_packages.
  "${apt[@]}" install --download-only --no-install-recommends -y "$@" >/dev/null
  # PoCL's compiler depends on the C library's headers, which would be found before the cross compiler's own.
  rm -f "$state"/cache/archives/{libc6-dev,linux-libc-dev}_*.deb
  for package in "$state"/cache/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  # Where /usr is merged, the loader's own path comes from a package that nothing here depends on.
  [[ -e $root/lib ]] || ln -s usr/lib "$root/lib"
  [[ -e $root/lib64 || ! -e $root/usr/lib64 ]] || ln -s usr/lib64 "$root/lib64"
  rm -rf "$state"
  echo "$release$*" >"$root/packages"
}

# configure FOLDER [CMAKE_OPTION...]. Headers are most of the compile time, so each target is one translation unit.
configure() {
  cmake -S . -B "$@" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

# compile FOLDER TARGET... A compiler takes up to a gigabyte, which on a board runs out before the cores do.
compile() {
  local jobs gigabytes
  jobs=$(nproc)
  gigabytes=$(awk '/^MemTotal/ { print int($2 / 2^20) }' /proc/meminfo)
  ((jobs <= gigabytes)) || jobs=$((gigabytes > 0 ? gigabytes : 1))
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}" --target "${@:2}"
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$@" --parallel "$(nproc)" --output-on-failure --no-tests=error
}
