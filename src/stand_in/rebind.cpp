#include "stand_in/rebind.hpp"

#include <algorithm>

#include "stand_in/loaded_object.hpp"

namespace clslice::stand_in {
namespace {

constexpr unsigned symbol_shift = sizeof(void*) == 8 ? 32 : 8;  // Where a relocation keeps its symbol's index.

// A slot is known by its symbol's name, so no architecture's relocation types are needed. That also finds the slots of
// a library that the program loaded lazily, which hold nothing yet.
void rebind_table(const LoadedObject& object, int table_tag, int size_tag, std::size_t entry_size,
                  const Bindings& bindings) {
  const auto* symbols = at<ElfW(Sym)>(object.table(DT_SYMTAB));
  const char* names = at<char>(object.table(DT_STRTAB));
  Address entry = object.table(table_tag);
  for (const Address end = entry + object.dynamic(size_tag); entry < end; entry += entry_size) {
    const ElfW(Rel)& relocation = *at<ElfW(Rel)>(entry);
    const auto binding = bindings.find(names + symbols[relocation.r_info >> symbol_shift].st_name);
    const Address slot = object.base() + relocation.r_offset;
    if (binding == bindings.end() || slot % sizeof(void*) != 0) continue;
    object.edit(slot, sizeof(void*), [&] { *at<void*>(slot) = binding->second; });
  }
}

void rebind_object(const LoadedObject& object, const Bindings& bindings) {
  const bool has_addends = object.dynamic(DT_PLTREL) == DT_RELA;
  rebind_table(object, DT_JMPREL, DT_PLTRELSZ, has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel)), bindings);
  rebind_table(object, DT_RELA, DT_RELASZ, sizeof(ElfW(Rela)), bindings);
  rebind_table(object, DT_REL, DT_RELSZ, sizeof(ElfW(Rel)), bindings);
}

}  // namespace

void rebind_all_calls(const Bindings& bindings) {
  if (!bindings.empty()) LoadedObject::for_each([&](const LoadedObject& object) { rebind_object(object, bindings); });
}

void rebind_own_calls(const Bindings& bindings) {
  // The functions can be in a dependency: some libOpenCL.so.1 are an empty shell around libmali.
  LoadedObject::for_each([&](const LoadedObject& object) {
    const auto is_here = [&](const auto& binding) { return object.holds(binding.second); };
    if (std::any_of(bindings.begin(), bindings.end(), is_here)) rebind_object(object, bindings);
  });
}

}  // namespace clslice::stand_in
