#pragma once

#include <link.h>

#include <cstdint>
#include <functional>

namespace clslice::stand_in {

using Address = std::uintptr_t;

template <class Type>
Type* at(Address address) {
  return reinterpret_cast<Type*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// A library or a program as the dynamic linker has mapped it.
class LoadedObject {
 public:
  /// `visit` must not load a library.
  static void for_each(const std::function<void(const LoadedObject&)>& visit);

  const char* path() const { return info_.dlpi_name[0] != '\0' ? info_.dlpi_name : "/proc/self/exe"; }
  Address base() const { return info_.dlpi_addr; }

  bool holds(const void* function) const { return segment(PT_LOAD, reinterpret_cast<Address>(function)) != nullptr; }

  /// The value of an entry of the dynamic section, or 0 if there is none.
  Address dynamic(int tag) const;

  /// The same for an entry that locates a table.
  Address table(int tag) const;

  /// False only if it surely imports no OpenCL function. This reads a few symbols in memory, and no file.
  bool may_import_opencl() const;

  /// Runs `change` with the pages of these bytes writable, unless the system forbids that. They are in one segment.
  void edit(Address start, std::size_t bytes, const std::function<void()>& change) const;

 private:
  explicit LoadedObject(const dl_phdr_info& info) : info_(info) {}

  const ElfW(Phdr) * segment(ElfW(Word) type, Address address) const;

  const dl_phdr_info& info_;
};

}  // namespace clslice::stand_in
