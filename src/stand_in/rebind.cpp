#include "stand_in/rebind.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace clslice::stand_in {
namespace {

using Address = std::uintptr_t;

template <class Type>
Type* at(Address address) {
  return reinterpret_cast<Type*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// A library as the dynamic linker has mapped it.
class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info) : info_(info) {}

  bool holds(const void* function) const { return segment(PT_LOAD, reinterpret_cast<Address>(function)) != nullptr; }

  void rebind(const Bindings& bindings) const {
    const bool has_addends = dynamic(DT_PLTREL) == DT_RELA;
    rebind_table(DT_JMPREL, DT_PLTRELSZ, has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel)), bindings);
    rebind_table(DT_RELA, DT_RELASZ, sizeof(ElfW(Rela)), bindings);
    rebind_table(DT_REL, DT_RELSZ, sizeof(ElfW(Rel)), bindings);
  }

 private:
  const ElfW(Phdr) * segment(ElfW(Word) type, Address address) const {
    for (const auto* header = info_.dlpi_phdr; header != info_.dlpi_phdr + info_.dlpi_phnum; ++header) {
      if (header->p_type == type && address - (info_.dlpi_addr + header->p_vaddr) < header->p_memsz) return header;
    }
    return nullptr;
  }

  /// 0 if the object has no such entry.
  Address dynamic(int tag) const {
    for (const auto* header = info_.dlpi_phdr; header != info_.dlpi_phdr + info_.dlpi_phnum; ++header) {
      if (header->p_type != PT_DYNAMIC) continue;
      for (const auto* entry = at<ElfW(Dyn)>(info_.dlpi_addr + header->p_vaddr); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == tag) return entry->d_un.d_val;
      }
    }
    return 0;
  }

  // A slot is known by what it holds, so no architecture's relocation types are needed.
  void rebind_table(int table_tag, int size_tag, std::size_t entry_size, const Bindings& bindings) const {
    Address table = dynamic(table_tag);
    if (segment(PT_LOAD, table) == nullptr) table += info_.dlpi_addr;  // glibc relocates it on most architectures.
    for (const Address end = table + dynamic(size_tag); table < end; table += entry_size) {
      const Address slot = info_.dlpi_addr + at<ElfW(Rel)>(table)->r_offset;
      const auto* home = segment(PT_LOAD, slot);
      if (home == nullptr || (home->p_flags & PF_W) == 0 || slot % sizeof(void*) != 0) continue;
      if (const auto binding = bindings.find(*at<void*>(slot)); binding != bindings.end()) store(slot, binding->second);
    }
  }

  void store(Address slot, void* function) const {
    const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
    const Address page = slot - slot % page_size;
    // The linker leaves the last page writable if the protected part does not fill it.
    const bool is_protected = segment(PT_GNU_RELRO, page + page_size - 1) != nullptr;
    if (is_protected && mprotect(at<void>(page), page_size, PROT_READ | PROT_WRITE) != 0) return;
    *at<void*>(slot) = function;
    if (is_protected) mprotect(at<void>(page), page_size, PROT_READ);
  }

  const dl_phdr_info& info_;
};

}  // namespace

void rebind_own_calls(const Bindings& bindings) {
  // The functions can be in a dependency: some libOpenCL.so.1 are an empty shell around libmali.
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    const LoadedObject object(*info);
    const auto& all = *static_cast<const Bindings*>(data);
    const auto is_here = [&](const auto& binding) { return object.holds(binding.second); };
    if (std::any_of(all.begin(), all.end(), is_here)) object.rebind(all);
    return 0;
  };
  dl_iterate_phdr(visit, const_cast<Bindings*>(&bindings));
}

}  // namespace clslice::stand_in
