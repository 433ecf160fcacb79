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

/// The hash function of DT_GNU_HASH.
std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<unsigned char>(letter);
  return hash;
}

/// The stand-in's exported symbols, and the GNU hash table by which the dynamic linker finds them.
///
/// The table has a header, a Bloom filter, the first symbol of each bucket, and a word for each symbol. That word is
/// the hash of the symbol's name, except for its lowest bit, which ends a search. A search compares the symbols from
/// its bucket's first up to such an end, so it does no harm to make one start earlier or end later.
class OwnSymbols {
 public:
  explicit OwnSymbols(const LoadedObject& self)
      : self_(self),
        symbols_(at<ElfW(Sym)>(self.table(DT_SYMTAB))),
        names_(at<char>(self.table(DT_STRTAB))),
        header_(*at<Header>(self.table(DT_GNU_HASH))),
        filter_(at<Address>(self.table(DT_GNU_HASH) + sizeof(Header))),
        buckets_(reinterpret_cast<std::uint32_t*>(filter_ + header_.filter_words)),
        end_(*std::max_element(buckets_, buckets_ + header_.bucket_count)) {
    while ((word_of(end_++) & end_bit) == 0) continue;
  }

  void rename_spares(std::set<std::string>& wanted) const {
    for (std::uint32_t symbol = header_.first_symbol; symbol < end_; ++symbol) wanted.erase(name_of(symbol));
    for (std::uint32_t symbol = header_.first_symbol; symbol < end_ && !wanted.empty(); ++symbol) {
      char* const name = name_of(symbol);
      const std::size_t room = std::strlen(name);
      const auto fits = std::find_if(wanted.begin(), wanted.end(), [&](const auto& one) { return one.size() <= room; });
      if (std::string_view(name).substr(0, spare_prefix.size()) != spare_prefix || fits == wanted.end()) continue;
      Spare& spare = spares.at(std::stoul(name + spare_prefix.size(), nullptr, 8));
      self_.edit(reinterpret_cast<Address>(name), room, [&] {
        spare.name = static_cast<char*>(std::memcpy(name, fits->c_str(), fits->size() + 1));
        wanted.erase(fits);
      });
      const auto table = reinterpret_cast<Address>(filter_);
      self_.edit(table, reinterpret_cast<Address>(&word_of(end_)) - table, [&] { make_findable(symbol); });
    }
  }

 private:
  struct Header {
    std::uint32_t bucket_count;
    std::uint32_t first_symbol;
    std::uint32_t filter_words;
    std::uint32_t filter_shift;
  };

  static constexpr std::uint32_t end_bit = 1;

  char* name_of(std::uint32_t symbol) const { return names_ + symbols_[symbol].st_name; }
  std::uint32_t& word_of(std::uint32_t symbol) const {
    return buckets_[header_.bucket_count + symbol - header_.first_symbol];
  }

  /// Every other symbol stays findable after each step, since another thread may be looking one up.
  void make_findable(std::uint32_t symbol) const {
    const std::uint32_t hash = gnu_hash(name_of(symbol));
    word_of(symbol) = (hash & ~end_bit) | (word_of(symbol) & end_bit);

    std::uint32_t& first = buckets_[hash % header_.bucket_count];
    const std::uint32_t old_first = first != 0 ? first : symbol;
    for (std::uint32_t between = std::min(old_first, symbol); between < std::max(old_first, symbol); ++between) {
      word_of(between) &= ~end_bit;
    }
    first = std::min(old_first, symbol);

    constexpr std::uint32_t bits = 8 * sizeof(Address);
    filter_[hash / bits % header_.filter_words] |=
        Address{1} << hash % bits | Address{1} << (hash >> header_.filter_shift) % bits;
  }

  const LoadedObject& self_;
  const ElfW(Sym) * symbols_;
  char* names_;
  const Header& header_;
  Address* filter_;
  std::uint32_t* buckets_;
  std::uint32_t end_;  // One past the last symbol.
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
