#include "stand_in/loaded_object.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "platform/library_symbols.hpp"

namespace clslice::stand_in {

void LoadedObject::for_each(const std::function<void(const LoadedObject&)>& visit) {
  using Visit = std::function<void(const LoadedObject&)>;
  const auto call = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    (*static_cast<const Visit*>(data))(LoadedObject(*info));
    return 0;
  };
  dl_iterate_phdr(call, const_cast<Visit*>(&visit));
}

Address LoadedObject::dynamic(int tag) const {
  for (const auto* header = info_.dlpi_phdr; header != info_.dlpi_phdr + info_.dlpi_phnum; ++header) {
    if (header->p_type != PT_DYNAMIC) continue;
    for (const auto* entry = at<ElfW(Dyn)>(base() + header->p_vaddr); entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

Address LoadedObject::table(int tag) const {
  const Address value = dynamic(tag);
  return segment(PT_LOAD, value) != nullptr ? value : value + base();  // glibc relocates it on most architectures.
}

bool LoadedObject::may_import_opencl() const {
  // The second word of a GNU hash table counts the symbols that it leaves out, which are a library's imports. A program
  // can have imports among the others too.
  if (info_.dlpi_name[0] == '\0' || dynamic(DT_GNU_HASH) == 0) return true;
  const auto* header = at<std::uint32_t>(table(DT_GNU_HASH));
  if (header[1] <= 1) return true;  // As in the empty table of a library that exports nothing.
  const auto* symbols = at<ElfW(Sym)>(table(DT_SYMTAB));
  const char* names = at<char>(table(DT_STRTAB));
  return std::any_of(symbols, symbols + header[1],
                     [&](const auto& one) { return is_opencl_name(names + one.st_name); });
}

void LoadedObject::edit(Address start, std::size_t bytes, const std::function<void()>& change) const {
  const auto* home = segment(PT_LOAD, start);
  if (home == nullptr) return;
  const auto page_size = static_cast<Address>(sysconf(_SC_PAGESIZE));
  const Address page = start - start % page_size;
  // The linker leaves the last page writable if the protected part does not fill it.
  const bool is_protected = (home->p_flags & PF_W) == 0 || segment(PT_GNU_RELRO, page + page_size - 1) != nullptr;
  const int usual = PROT_READ | ((home->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  if (is_protected && mprotect(at<void>(page), start + bytes - page, usual | PROT_WRITE) != 0) return;
  change();
  if (is_protected) mprotect(at<void>(page), start + bytes - page, usual);
}

const ElfW(Phdr) * LoadedObject::segment(ElfW(Word) type, Address address) const {
  for (const auto* header = info_.dlpi_phdr; header != info_.dlpi_phdr + info_.dlpi_phnum; ++header) {
    if (header->p_type == type && address - (base() + header->p_vaddr) < header->p_memsz) return header;
  }
  return nullptr;
}

}  // namespace clslice::stand_in
