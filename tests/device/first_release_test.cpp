// Calls the library as a binary that was built against release 0.1.0 does: with that release's structs and symbols.

#include <dlfcn.h>

#include "fixture.hpp"

namespace clslice::testing {
namespace {

using Names = std::optional<std::vector<std::string>>;

struct FirstOptions {
  std::optional<Duration> budget;
  std::optional<double> share;
  std::optional<Policy> policy;
  std::optional<Priority> priority;
  std::optional<bool> arbiter;
  std::optional<std::uint64_t> max_groups;
  Names exempt, offset_safe, ascending, any_order;
  std::optional<std::string> cache, profile;
  std::optional<bool> driver_suffix;
  std::function<void(const std::string&)> on_warning;
  std::function<void(const Slice&)> on_slice;
};

struct FirstProgress {
  std::uint64_t finished_groups, total_groups, iterations;
};

template <class Function>
Function* symbol(const char* name) {
  void* const address = dlsym(RTLD_DEFAULT, name);
  if (address == nullptr) throw std::runtime_error(std::string("the library has lost ") + name);
  return reinterpret_cast<Function*>(address);
}

using FirstRelease = DeviceTest;

TEST_F(FirstRelease, ItsOptionsAndItsProgressStillWork) {
  // What lies behind the old struct must be neither read nor written.
  struct {
    FirstOptions options;
    std::array<unsigned char, 256> after{};
  } padded;
  padded.after.fill(0xFF);
  const auto set = symbol<void(FirstOptions*, std::string_view, std::string_view)>(
      "_ZN7clslice7Options3setESt17basic_string_viewIcSt11char_traitsIcEES4_");
  set(&padded.options, "max_groups", "2");
  EXPECT_THROW(set(&padded.options, "suspend", "off"), Error);
  std::atomic<int> slices{0};
  padded.options.on_slice = [&](const Slice& /*slice*/) { ++slices; };
  EXPECT_THAT(padded.after, Each(0xFF));

  alignas(Dispatcher) std::array<char, sizeof(Dispatcher)> place{};
  symbol<void*(void*, const FirstOptions&, Threading)>("_ZN7clslice10DispatcherC1ERKNS_7OptionsENS_9ThreadingE")(
      place.data(), padded.options, Threading::own_threads);
  Dispatcher& old = *std::launder(reinterpret_cast<Dispatcher*>(place.data()));
  const Job job = old.submit(queue, basic_kernel("visit"), {}, 10 * group_items, group_items, {zeros(10)});
  expect_sliced(job, 2);
  const FirstProgress progress = symbol<FirstProgress(const Job*)>("_ZNK7clslice3Job8progressEv")(&job);
  old.~Dispatcher();
  EXPECT_EQ(progress.finished_groups, 10U);
  EXPECT_EQ(progress.total_groups, 10U);
  EXPECT_GE(slices, 5);
  EXPECT_NE(symbol<void()>("_ZN7clslice9interceptERKNS_7OptionsE"), nullptr);
}

}  // namespace
}  // namespace clslice::testing
