# shellcheck shell=bash
# What the archive's binaries may ask of a system, and may offer to it. Each function prints what is wrong.

# imports_of FILE. Prints "NAME VERSION LIBRARY", or only the name of one that has no version.
imports_of() {
  readelf --version-info --dyn-syms --wide "$1" | awk '
    $7 == "UND" && $8 != "" { split($8, name, "@"); imported[name[1] " " name[2]] = $9 }
    $4 == "File:" { file = $5 }
    $2 == "Name:" { library["(" $NF ")"] = file }
    END { for (symbol in imported) print symbol, library[imported[symbol]] }'
}

# The limits are written out here, so that a mistake in the build's own does not hide itself.
wrong_needs() {
  readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' |
    grep -Evx 'ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|OpenCL|EGL|GLESv2|clslice)\.so\.[0-9]'
  imports_of "$1" | awk '$2 != "" && $2 !~ /^(GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?|GCC_(3|4\.[0-7])[.0-9]*)$/'
}

# No part of the C++ runtime may come from the host, or be offered to it.
wrong_runtime_symbols() {
  imports_of "$1" | grep -E '^(_Z|__cxa_|__gxx_)' | grep -Ev '^(_Z[A-Z]*7clslice|__cxa_(atexit|finalize|thread_atexit_impl) )'
  readelf --dyn-syms --wide "$1" | awk '$7 ~ /^[0-9]+$/ && $5 != "LOCAL" && $8 !~ /@GLIBC/ { print $8 }' |
    grep -Ev '^(_Z[A-Z]*7clslice|cl[A-Z]|clslice_|_IO_stdin_used$)'
}

# missing_from FOLDER FILE. Each symbol must be in the very library that FILE names for it, as glibc insists before 2.30.
missing_from() {
  local library
  for library in $(imports_of "$2" | awk '{ print $3 }' | sort -u); do
    comm -23 <(imports_of "$2" | awk -v library="$library" '$3 == library { print $1, $2 }' | sort) \
      <(exports_of "$1/$library" | cut -d ' ' -f 1,2 | sort) | sed "s/\$/ is not in $library/"
  done
}
