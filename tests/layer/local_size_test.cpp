// The local size of a launch that gives none.

#include <algorithm>

#include "fixture.hpp"

namespace {

using LocalSizes = LayerTest;

// The lookup holds for the rest of the process, so this needs a new one.
TEST_F(LocalSizes, AreTheDriversSuggestionOnceTheProgramCanAskForIt) {
  const auto exit_with_local_size = [&] {
    end_this_process_if_it_hangs();
    clGetExtensionFunctionAddressForPlatform(device.getInfo<CL_DEVICE_PLATFORM>(),
                                             "clGetKernelSuggestedLocalWorkSizeKHR");
    kernel.setArg(0, buffer);
    kernel.setArg(1, 0U);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items);
    const Words words = read();
    // The second group writes the number of groups.
    const cl_uint groups = *std::find_if(words.begin(), words.end(), [](cl_uint word) { return word != 0; });
    std::_Exit(seen().slices > 1 ? static_cast<int>(items / groups) : -1);
  };
  EXPECT_EXIT(exit_with_local_size(), testing::ExitedWithCode(2), "");
}

}  // namespace
