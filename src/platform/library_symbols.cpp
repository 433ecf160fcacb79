#include "platform/library_symbols.hpp"

#include <link.h>
#include <sys/stat.h>

#include <cstdint>
#include <cstring>
#include <fstream>

// The linker defines it as the header of the object that it is in.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

namespace clslice {
namespace {

// LLVM's library, with far more symbols than any driver, has tables of 4 MB.
constexpr std::uint64_t largest_table_bytes = 64 << 20;

/// Empty if the file does not hold all of it.
template <class Entry>
std::vector<Entry> read_table(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  std::vector<Entry> table(bytes <= largest_table_bytes ? static_cast<std::size_t>(bytes / sizeof(Entry)) : 0);
  file.clear();
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(table.data()), static_cast<std::streamsize>(table.size() * sizeof(Entry)));
  return file ? table : std::vector<Entry>{};
}

}  // namespace

bool is_opencl_name(const char* name) { return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z'; }

std::optional<LibrarySymbols> read_library_symbols(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  const auto header = read_table<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr)));
  if (header.empty() || std::memcmp(header[0].e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
      header[0].e_machine != __ehdr_start.e_machine) {
    return std::nullopt;
  }

  LibrarySymbols symbols;
  const auto sections = read_table<ElfW(Shdr)>(file, header[0].e_shoff, header[0].e_shnum * sizeof(ElfW(Shdr)));
  for (const ElfW(Shdr) & section : sections) {
    if ((section.sh_type != SHT_DYNSYM && section.sh_type != SHT_DYNAMIC) || section.sh_link >= sections.size())
      continue;
    auto names = read_table<char>(file, sections[section.sh_link].sh_offset, sections[section.sh_link].sh_size);
    names.push_back('\0');
    const auto name_at = [&](std::uint64_t offset) {
      return offset < names.size() ? &names[static_cast<std::size_t>(offset)] : "";
    };
    if (section.sh_type == SHT_DYNAMIC) {
      for (const auto& entry : read_table<ElfW(Dyn)>(file, section.sh_offset, section.sh_size)) {
        if (entry.d_tag == DT_NEEDED) symbols.needed.emplace_back(name_at(entry.d_un.d_val));
      }
      continue;
    }
    for (const auto& symbol : read_table<ElfW(Sym)>(file, section.sh_offset, section.sh_size)) {
      const char* name = name_at(symbol.st_name);
      if (!is_opencl_name(name) || ELF32_ST_TYPE(symbol.st_info) == STT_OBJECT) continue;
      (symbol.st_shndx == SHN_UNDEF ? symbols.imported : symbols.exported).insert(name);
    }
  }
  return symbols;
}

}  // namespace clslice
