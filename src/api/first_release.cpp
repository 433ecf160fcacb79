// The entry points that binaries built against release 0.1.0 link to. Options and Progress have grown since then. The
// current structs carry an ABI tag, which gives a different symbol to every function that takes or returns one.

#include <new>

#include "clslice/dispatcher.hpp"
#include "clslice/intercept.hpp"

namespace clslice::first_release {

struct Options {
  std::optional<Duration> budget;
  std::optional<double> share;
  std::optional<Policy> policy;
  std::optional<Priority> priority;
  std::optional<bool> arbiter;
  std::optional<std::uint64_t> max_groups;
  std::optional<std::vector<std::string>> exempt;
  std::optional<std::vector<std::string>> offset_safe;
  std::optional<std::vector<std::string>> ascending;
  std::optional<std::vector<std::string>> any_order;
  std::optional<std::string> cache;
  std::optional<std::string> profile;
  std::optional<bool> driver_suffix;
  std::function<void(const std::string&)> on_warning;
  std::function<void(const Slice&)> on_slice;
};

struct Progress {
  std::uint64_t finished_groups;
  std::uint64_t total_groups;
  std::uint64_t iterations;
};

namespace {

template <class To, class From>
To converted(const From& from) {
  return {from.budget,     from.share,   from.policy,        from.priority,   from.arbiter,
          from.max_groups, from.exempt,  from.offset_safe,   from.ascending,  from.any_order,
          from.cache,      from.profile, from.driver_suffix, from.on_warning, from.on_slice};
}

}  // namespace

// A member function takes its object as a first argument. On 32-bit ARM a constructor also returns it.
CLSLICE_API Dispatcher* construct(Dispatcher* place, const Options& options,
                                  Threading threading) asm("_ZN7clslice10DispatcherC1ERKNS_7OptionsENS_9ThreadingE");
CLSLICE_API Dispatcher* construct_base(Dispatcher* place, const Options& options, Threading threading) asm(
    "_ZN7clslice10DispatcherC2ERKNS_7OptionsENS_9ThreadingE");
CLSLICE_API void intercept(const Options& options) asm("_ZN7clslice9interceptERKNS_7OptionsE");
CLSLICE_API void set(Options* options, std::string_view name, std::string_view text) asm(
    "_ZN7clslice7Options3setESt17basic_string_viewIcSt11char_traitsIcEES4_");
CLSLICE_API Progress progress(const Job* job) asm("_ZNK7clslice3Job8progressEv");

Dispatcher* construct(Dispatcher* place, const Options& options, Threading threading) {
  return new (place) Dispatcher(converted<clslice::Options>(options), threading);
}

Dispatcher* construct_base(Dispatcher* place, const Options& options, Threading threading) {
  return construct(place, options, threading);
}

void intercept(const Options& options) { clslice::intercept(converted<clslice::Options>(options)); }

void set(Options* options, std::string_view name, std::string_view text) {
  auto today = converted<clslice::Options>(*options);
  today.set(name, text);
  if (today.suspend || today.max_fuel || today.verify || today.cascade) {
    throw Error(Error::Kind::bad_input,
                "this program was built with headers that lack the option; rebuild it, or set the option's variable");
  }
  *options = converted<Options>(today);
}

Progress progress(const Job* job) {
  const clslice::Progress today = job->progress();
  return {today.finished_groups, today.total_groups, today.iterations};
}

}  // namespace clslice::first_release
