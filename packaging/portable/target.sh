# shellcheck shell=bash
# What tools/archive and its test must agree on.

# choose_target ARCHITECTURE. Fails if there is no such archive.
# shellcheck disable=SC2034
choose_target() {
  architecture=$1
  case $architecture in
    armhf) debian_architecture=armhf triplet=arm-linux-gnueabihf ;;
    arm64) debian_architecture=arm64 triplet=aarch64-linux-gnu ;;
    x86-64) debian_architecture=amd64 triplet=x86_64-linux-gnu ;;
    *) return 1 ;;
  esac
  folder=$PWD/build/archive/$architecture
  name=clslice-$(sed -n 's/^project(clslice VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)-$architecture
  archive=$PWD/build/archive/$name.tar.gz
}
