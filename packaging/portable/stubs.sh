# shellcheck shell=bash
# Makes the folder that a portable build links against, through GCC's -B. Its libraries have the names of the real
# ones and no code, and hold only the symbols that an old system has. So a call that is too new fails to link.

# The first glibc for arm64. The archive's tests can get hold of this one, and of none between it and 2.28.
oldest_glibc=2.17
oldest_libgcc=4.7.0

# exports_of LIBRARY. Prints "NAME VERSION TYPE BINDING ADDRESS SIZE USE" for each, with a "-" for no version.
# USE is "current" for a version that a new link would choose.
exports_of() {
  readelf --dyn-syms --wide "$1" | sed 's/\[VARIANT_PCS\]//' |
    awk '$4 ~ /^(I?FUNC|OBJECT)$/ && $7 ~ /^[0-9]+$/ {
      print (split($8, name, /@+/) > 1 ? name[1] " " name[2] : $8 " -"), $4, $5, $2, $3, ($8 ~ /@@/ ? "current" : "-") }'
}

# exports_up_to PREFIX VERSION LIBRARY. Each name in its last version up to that one, with its current version
# in place of USE. A name that has none is left out, since a new link takes it from elsewhere, as with pthread_atfork.
exports_up_to() {
  exports_of "$3" | grep -E "^[^ ]+ $1_[0-9]" | sort -k 2,2V | awk -v most="$1_$2" '
    function rank(version, part) { split(version, part, /[_.]/); return part[2] * 10000 + part[3] * 100 + part[4] }
    $7 == "current" { current[$1] = $2 }
    rank($2) <= rank(most) { $7 = ""; kept[$1] = $0 }
    END { for (name in kept) if (name in current) print kept[name] current[name] }'
}

# make_stub COMPILER FILE. Reads its exports from stdin.
make_stub() {
  local exports map=()
  exports=$(LC_ALL=C sort -k 5,5 -k 1,1)
  # Two names of one variable, such as environ, must share an address, or a program would copy only one of them.
  awk '{ print ($4 == "WEAK" ? ".weak " : ".globl ") $1 }
    $3 != "OBJECT" { print ".text\n.type " $1 ", %function\n" $1 ": .long 0" }
    $3 == "OBJECT" {
      print ".data\n.type " $1 ", %object\n.size " $1 ", " $6
      if ($5 "" == address) print ".set " $1 ", " first
      else { print ".balign 16\n" $1 ": .zero " $6; first = $1; address = $5 "" }
    }' <<<"$exports" >"$2.s"
  awk '$2 != "-" { names[$2] = names[$2] " " $1 ";" }
    END { for (version in names) print version " {" names[version] " };" }' <<<"$exports" | sort -V >"$2.map"
  [[ ! -s $2.map ]] || map=(-Xlinker --version-script="$2.map")
  "$1" -shared -nostdlib -Wa,--noexecstack -Wl,-soname,"${2##*/}" "${map[@]}" "$2.s" -o "$2"
  rm "$2".{s,map}
}

# glibc 2.32 to 2.34 moved the functions of three libraries into libc, and gave each a new version to mark that. An old
# loader looks for a function only as far as the library that the link recorded for it.
home_in_old_glibc() {
  awk -v wanted="$1" '{
      if ($7 !~ /^GLIBC_2\.3[24]$/ || $1 == "__libc_start_main") home = "libc.so.6"
      else if ($1 ~ /^(_*pthread|sem)_/) home = "libpthread.so.0"
      else if ($1 ~ /^dl/) home = "libdl.so.2"
      else if ($1 ~ /^(aio|mq|shm|timer)_/) home = "librt.so.1"
      else home = ""
    } home == wanted'
}

# make_stubs FOLDER COMPILER LIBRARY... Each LIBRARY is one of a driver's, which gets a stub without symbol versions,
# since libmali has none.
make_stubs() {
  local folder=$1 compiler=$2 name library loader
  shift 2
  real() { "$compiler" -print-file-name="$1"; }
  rm -rf "$folder"
  mkdir -p "$folder"

  for name in libc.so.6 libpthread.so.0 libdl.so.2 librt.so.1; do
    exports_up_to GLIBC $oldest_glibc "$(real libc.so.6)" | home_in_old_glibc $name | make_stub "$compiler" "$folder/$name"
  done
  loader=$(readelf --dynamic "$(real libc.so.6)" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
  for name in libm.so.6 "$loader"; do
    exports_up_to GLIBC $oldest_glibc "$(real "$name")" | make_stub "$compiler" "$folder/$name"
  done
  exports_up_to GCC $oldest_libgcc "$(real libgcc_s.so.1)" | make_stub "$compiler" "$folder/libgcc_s.so.1"
  for library in "$@"; do
    exports_of "$library" | awk '{ $2 = "-"; print }' | make_stub "$compiler" "$folder/${library##*/}"
  done

  for name in start newer_calls; do
    "$compiler" -std=c++17 -O2 -fPIC -fvisibility=hidden -ffunction-sections -Wall -Wextra \
      -c "packaging/portable/$name.cpp" -o "$folder/$name.o"
  done
  ar rcD "$folder/libnewer.a" "$folder"/*.o
  rm "$folder"/*.o

  echo "GROUP(libc.so.6 libnewer.a libc_nonshared.a AS_NEEDED(libpthread.so.0 libdl.so.2 librt.so.1 $loader))" \
    >"$folder/libc.so"
  echo "GROUP(libgcc_s.so.1 -lgcc)" >"$folder/libgcc_s.so"
  echo "INPUT(AS_NEEDED(libm.so.6))" >"$folder/libm.so"
}
