#include "stand_in/vendor_functions.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "stand_in/dispatch.hpp"
#include "stand_in/loaded_object.hpp"
#include "stand_in/real_library.hpp"
#include "stand_in/rebind.hpp"

namespace clslice::stand_in {
namespace {

// A spare symbol's name is this prefix, its index in three octal digits, and padding that makes room for a real name.
// It ends in digits, because the linker would let another symbol share its bytes if that symbol's name were a suffix of
// it.
constexpr std::string_view spare_prefix = "clslice_spare_";
constexpr std::size_t spare_count = 128;

// Every parameter and result in OpenCL is an integer or a pointer, so forwarding the machine words of a call forwards
// its arguments, whatever their types. No function takes more words than are forwarded here, and each ignores those
// beyond its own.
using Word = std::uintptr_t;
using AnyFunction = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                             Word);

struct Spare {
  const char* name = nullptr;
  std::atomic<void*> function{nullptr};
};
std::array<Spare, spare_count> spares;

template <class... Words>
Word forward_call(Spare& spare, Words... words) {
  if (spare.function == nullptr) spare.function = dispatch().clGetExtensionFunctionAddress(spare.name);
  // It is null only if the real library did not load. The program then has no object to have called this with.
  const auto function = reinterpret_cast<AnyFunction>(spare.function.load());
  return function != nullptr ? function(words...) : 0;
}

/// The hash function that the ELF specification gives for DT_HASH.
std::uint32_t elf_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(letter);
    hash = (hash ^ ((hash & 0xf0000000U) >> 24U)) & 0x0fffffffU;
  }
  return hash;
}

/// The stand-in is linked with only a DT_HASH table, whose chains can be rebuilt in place.
class OwnSymbols {
 public:
  explicit OwnSymbols(const LoadedObject& self)
      : self_(self),
        symbols_(at<ElfW(Sym)>(self.table(DT_SYMTAB))),
        names_(at<char>(self.table(DT_STRTAB))),
        hash_(at<Elf_Symndx>(self.table(DT_HASH))) {}

  void rename_spares(std::set<std::string>& wanted) const {
    for (Elf_Symndx symbol = 1; symbol < count(); ++symbol) wanted.erase(name_of(symbol));
    for (Elf_Symndx symbol = 1; symbol < count() && !wanted.empty(); ++symbol) {
      char* const name = name_of(symbol);
      const std::size_t room = std::strlen(name);
      const auto fits = std::find_if(wanted.begin(), wanted.end(), [&](const auto& one) { return one.size() <= room; });
      if (std::string_view(name).substr(0, spare_prefix.size()) != spare_prefix || fits == wanted.end()) continue;
      Spare& spare = spares.at(std::stoul(name + spare_prefix.size(), nullptr, 8));
      edit_hash_table([&] { unlink(symbol); });
      self_.edit(reinterpret_cast<Address>(name), room, [&] {
        spare.name = static_cast<char*>(std::memcpy(name, fits->c_str(), fits->size() + 1));
        wanted.erase(fits);
      });
      edit_hash_table([&] { link(symbol); });
    }
  }

 private:
  Elf_Symndx bucket_count() const { return hash_[0]; }
  Elf_Symndx count() const { return hash_[1]; }
  char* name_of(Elf_Symndx symbol) const { return names_ + symbols_[symbol].st_name; }
  Elf_Symndx& first_like(Elf_Symndx symbol) const { return hash_[2 + elf_hash(name_of(symbol)) % bucket_count()]; }
  Elf_Symndx& next_after(Elf_Symndx symbol) const { return hash_[2 + bucket_count() + symbol]; }

  void edit_hash_table(const std::function<void()>& change) const {
    self_.edit(reinterpret_cast<Address>(hash_), (2 + bucket_count() + count()) * sizeof(Elf_Symndx), change);
  }

  void unlink(Elf_Symndx symbol) const {
    Elf_Symndx* place = &first_like(symbol);
    while (*place != symbol) place = &next_after(*place);
    *place = next_after(symbol);
  }

  void link(Elf_Symndx symbol) const {
    next_after(symbol) = first_like(symbol);
    first_like(symbol) = symbol;
  }

  const LoadedObject& self_;
  const ElfW(Sym) * symbols_;
  char* names_;
  Elf_Symndx* hash_;
};

}  // namespace

std::set<std::string> export_vendor_functions(std::set<std::string> names) {
  LoadedObject::for_each([&](const LoadedObject& object) {
    if (object.holds(&spares)) OwnSymbols(object).rename_spares(names);
  });

  // Code that was linked with "-z now" is already bound to the driver. Rebind it to what a look-up would now return.
  Bindings bindings;
  for (const Spare& spare : spares) {
    void* const function = spare.name != nullptr ? dlsym(RTLD_DEFAULT, spare.name) : nullptr;
    if (function != nullptr && is_in_stand_in(function)) bindings.emplace(spare.name, function);
  }
  rebind_all_calls(bindings);
  return names;
}

bool is_vendor_function(std::string_view name) {
  return std::any_of(spares.begin(), spares.end(),
                     [&](const Spare& spare) { return spare.name != nullptr && spare.name == name; });
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-easily-swappable-parameters)
#define SPARE(index)                                                                                                  \
  extern "C" Word clslice_spare_##index##_with_room_for_the_name_of_any_vendor_function_##index(                      \
      Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m, Word n, \
      Word o, Word p) {                                                                                               \
    return forward_call(spares[0##index], a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);                            \
  }
// clang-format off
#define SPARES_8(n) SPARE(n##0) SPARE(n##1) SPARE(n##2) SPARE(n##3) SPARE(n##4) SPARE(n##5) SPARE(n##6) SPARE(n##7)
#define SPARES_64(n) \
  SPARES_8(n##0) SPARES_8(n##1) SPARES_8(n##2) SPARES_8(n##3) SPARES_8(n##4) SPARES_8(n##5) SPARES_8(n##6) SPARES_8(n##7)
// clang-format on
SPARES_64(0)
SPARES_64(1)
// NOLINTEND(bugprone-macro-parentheses, bugprone-easily-swappable-parameters)

}  // namespace clslice::stand_in
