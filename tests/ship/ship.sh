#!/usr/bin/env bash
# Usage: tests/ship/ship.sh [--build FOLDER] [--install]
# Builds the last commit as a .deb, deletes the sources and the build, and uses the package as a stranger would.
#   --build FOLDER  packages that build in place of a new one, and only configures the project that fetches clslice
#   --install       installs the package with dpkg, as root, and removes it after. Otherwise it is unpacked in a folder

# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

checkout=$PWD build='' installs=false
while (($# > 0)); do
  case $1 in
    --build) build=$(cd "$OLDPWD" && realpath "${2:?--build needs a folder}") && shift ;;
    --install) installs=true ;;
    *) exit_with_usage "$1" ;;
  esac
  shift
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/ship/consumer "$work"
cd "$work"
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config CLSLICE_RUNTIME_DIR=$work/runtime
unset LD_LIBRARY_PATH OPENCL_LAYERS

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$*"; }
}

make_package() {
  local folder=${build:-$work/source/build}
  if [[ -z $build ]]; then
    git clone --quiet "$checkout" source
    (cd source && quietly configure build -DCMAKE_INSTALL_PREFIX=/usr && quietly compile build clslice_installed)
  fi
  quietly cpack --config "$folder/CPackConfig.cmake" -B "$work/cpack"
  mv cpack/*.deb clslice.deb
  rm -rf source cpack
}

check_package() {
  local depends strangers
  depends=$(dpkg-deb --field clslice.deb Depends)
  for package in libc6 libopencl libclblast; do
    [[ $depends == *"$package"* ]] || fail "the package does not depend on $package: $depends"
  done
  [[ $depends != *libclang* && $depends != *libllvm* ]] || fail "the package requires Clang: $depends"
  [[ $(dpkg-deb --field clslice.deb Recommends) == *libclang-cpp* ]] || fail "the package does not recommend Clang"

  # Whatever does not bear our name could be picked up by others: a libOpenCL, an ICD file, a linker's configuration.
  strangers=$(dpkg-deb --fsys-tarfile clslice.deb | tar -t | grep -Ev '/$|^\./usr/.*clslice' || true)
  [[ -z $strangers ]] || fail "the package holds $strangers"
  dpkg-deb --control clslice.deb control
  ! grep -rhEv '^(#!.*|set -e|if .*; then|fi|\s*ldconfig|\s*py3clean -p clslice|)$' control --include='p*' ||
    fail "the package's scripts do more than run ldconfig and py3clean"
  ! grep -i opencl control/shlibs || fail "the package offers the stand-in to other packages"
}

unpack() {
  if ! $installs; then
    dpkg-deb --extract clslice.deb root
    prefix=$work/root/usr
    return
  fi
  ! dpkg-query --status clslice &>/dev/null || fail "a clslice package is installed already; remove it first"
  local before
  before=$(ldconfig -p | grep libOpenCL)
  trap 'dpkg --purge clslice >/dev/null; rm -rf "$work"' EXIT
  quietly dpkg --install clslice.deb
  [[ $(ldconfig -p | grep libOpenCL) == "$before" ]] || fail "installing changed the system's libOpenCL"
  prefix=/usr
}

check_programs() {
  export PATH=$prefix/bin:$PATH
  library=$(realpath "$(compgen -G "$prefix/lib*/libclslice.so.0" || compgen -G "$prefix/lib/*/libclslice.so.0")")
  [[ $(realpath "$(ldd "$prefix/bin/clslice-matmult" | awk '/libclslice/ { print $3 }')") == "$library" ]] ||
    fail "clslice-matmult does not load the packaged library"
  [[ -x $prefix/bin/clslice-frames ]] || fail "clslice-frames is missing"
  ! grep -rIlF -e "$checkout/" -e "$work/source" "${library%/*}"/{cmake/clslice,pkgconfig/clslice.pc} ||
    fail "those files name the sources or the build"
  quietly clslice-matmult --size 64 --probe kernel
}

check_compiler() {
  clslice doctor --json --log /dev/null >doctor.json
  quietly jq --exit-status '.compiler.works and .compiler.reads_spirv' doctor.json
  [[ $(jq --raw-output .compiler.path doctor.json) == "$(realpath "$prefix")"/* ]] ||
    fail "clslice does not use the packaged compiler"
}

check_man_page() {
  local page=$prefix/share/man/man1/clslice.1 text word
  [[ -z $(groff -man -ww -z "$page" 2>&1) ]] || fail "groff warns of the man page"
  text=$(groff -man -Tascii -P-cbou "$page")
  for word in $(clslice run --help | grep -oE '^  --[a-z-]+') $(clslice --help | grep -oE '^  [a-z]+'); do
    grep -qE -- "^ +$word( |,|$)" <<<"$text" || fail "packaging/clslice.1.in does not describe $word"
  done
}

check_find_package() {
  quietly cmake -S consumer -B found -DCMAKE_PREFIX_PATH="$prefix"
  quietly cmake --build found
  quietly found/consumer
  quietly cmake -S consumer/c -B found-c -DCMAKE_PREFIX_PATH="$prefix"
  quietly cmake --build found-c
  quietly found-c/consumer
}

check_pkg_config() {
  local flags
  export PKG_CONFIG_PATH=${library%/*}/pkgconfig
  diff --exclude '*.cl' "$checkout/cl" "$(pkg-config --variable kernelincludedir clslice)" ||
    fail "the kernel headers are not where pkg-config says"
  read -ra flags < <(pkg-config --cflags --libs clslice OpenCL)
  quietly c++ -std=c++17 consumer/consumer.cpp -o by-hand "${flags[@]}" \
    -DKERNEL_HEADERS="\"$(pkg-config --variable kernelincludedir clslice)\""
  quietly ./by-hand
  quietly cc -std=c99 -Wall -Wextra -pedantic-errors -Werror consumer/c/consumer.c -o by-hand-c "${flags[@]}"
  quietly ./by-hand-c
}

check_run() {
  local route
  quietly c++ "$checkout/tests/run/programs/subject.cpp" -DCL_TARGET_OPENCL_VERSION=120 -o subject -lOpenCL -ldl
  for route in layer stand-in preload; do
    quietly clslice run --route $route --max-groups 4 --report $route.json -- ./subject ids
    quietly jq --exit-status '.kernels[0].sliced_launches > 0' $route.json
    [[ $(realpath "$(clslice run --route $route printenv OPENCL_LAYERS 2>/dev/null)") == "$library" ]] ||
      fail "clslice run does not use the packaged library"
  done
}

check_python() {
  local packages=$prefix/lib/python3/dist-packages
  [[ -f $packages/clslice/py.typed ]] || fail "the Python package is not where Debian's python3 looks"
  PYTHONPATH=$packages /usr/bin/python3 -c 'import clslice; print(open("/proc/self/maps").read())' >maps
  grep -qF "$library" maps || fail "the Python package does not load the packaged library"
}

check_fetch_content() {
  local options=(-DREPOSITORY="file://$checkout" -DCMAKE_DISABLE_FIND_PACKAGE_{CLBlast,GTest,rapidcheck,CLI11}"=ON")
  cd consumer
  if [[ -n $build ]]; then
    quietly configure fetched "${options[@]}" -DFETCHCONTENT_SOURCE_DIR_CLSLICE="$checkout"
  else
    quietly configure fetched "${options[@]}" -DCOMMIT="$(git -C "$checkout" rev-parse HEAD)"
    quietly compile fetched all
    quietly fetched/consumer
  fi
  cd ..
}

for step in make_package check_package unpack \
  check_{programs,compiler,man_page,run,find_package,pkg_config,python,fetch_content}; do
  start=$SECONDS
  "$step"
  echo "$step passed in $((SECONDS - start)) s"
done
