// The local size of a launch that gives none.

#include <dlfcn.h>

#include <algorithm>

#include "fixture.hpp"

namespace {

class LocalSizes : public LayerTest {
 protected:
  static constexpr const char* suggester = "clGetKernelSuggestedLocalWorkSizeKHR";

  /// A lookup holds for the rest of the process, so each test needs a new one.
  template <class LookUp>
  void exit_with_local_size_after(const LookUp& look_up) {
    end_this_process_if_it_hangs();
    if (look_up() == nullptr) std::_Exit(0);
    kernel.setArg(0, buffer);
    kernel.setArg(1, 0U);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items);
    const Words words = read();
    // The second group writes the number of groups.
    const cl_uint groups = *std::find_if(words.begin(), words.end(), [](cl_uint word) { return word != 0; });
    std::_Exit(seen().slices > 1 ? static_cast<int>(items / groups) : -1);
  }
};

TEST_F(LocalSizes, AreTheDriversSuggestionOnceTheProgramCanAskForIt) {
  const auto look_up = [&] {
    return clGetExtensionFunctionAddressForPlatform(device.getInfo<CL_DEVICE_PLATFORM>(), suggester);
  };
  EXPECT_EXIT(exit_with_local_size_after(look_up), testing::ExitedWithCode(2), "");
}

TEST_F(LocalSizes, AreTheDriversSuggestionAfterALookupWithNoPlatform) {
  // The headers declare it as deprecated.
  auto* const get_address =
      reinterpret_cast<void* (*)(const char*)>(dlsym(RTLD_DEFAULT, "clGetExtensionFunctionAddress"));
  const auto look_up = [&] { return get_address(suggester); };
  EXPECT_EXIT(exit_with_local_size_after(look_up), testing::ExitedWithCode(2), "");
}

}  // namespace
