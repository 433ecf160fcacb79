// The exported functions. Each takes its signature from the dispatch table, and the compiler checks it against the
// OpenCL headers.
#include <tuple>

#include "stand_in/dispatch.hpp"

namespace {

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned (*)(Parameters...)> {
  using Result = Returned;
  template <std::size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define SIGNATURE(name) Signature<decltype(cl_icd_dispatch::name)>
#define PARAMETER(name, index) SIGNATURE(name)::Parameter<index> argument##index
#define ARGUMENT(name, index) argument##index

#define LIST_0(item, name)
#define LIST_1(item, name) item(name, 0)
#define LIST_2(item, name) LIST_1(item, name), item(name, 1)
#define LIST_3(item, name) LIST_2(item, name), item(name, 2)
#define LIST_4(item, name) LIST_3(item, name), item(name, 3)
#define LIST_5(item, name) LIST_4(item, name), item(name, 4)
#define LIST_6(item, name) LIST_5(item, name), item(name, 5)
#define LIST_7(item, name) LIST_6(item, name), item(name, 6)
#define LIST_8(item, name) LIST_7(item, name), item(name, 7)
#define LIST_9(item, name) LIST_8(item, name), item(name, 8)
#define LIST_10(item, name) LIST_9(item, name), item(name, 9)
#define LIST_11(item, name) LIST_10(item, name), item(name, 10)
#define LIST_12(item, name) LIST_11(item, name), item(name, 11)
#define LIST_13(item, name) LIST_12(item, name), item(name, 12)
#define LIST_14(item, name) LIST_13(item, name), item(name, 13)

#define ENTRY(name, count, version)                                          \
  extern "C" SIGNATURE(name)::Result name(LIST_##count(PARAMETER, name)) {   \
    return clslice::stand_in::dispatch().name(LIST_##count(ARGUMENT, name)); \
  }
#include "stand_in/entries.def"
#undef ENTRY
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

// The search for the real library recognises any copy of the stand-in by this symbol.
extern "C" const char clslice_stand_in = 0;
