#include <algorithm>

#include "fixture.hpp"

namespace {

class Extensions : public LayerTest {
 protected:
  static std::ptrdiff_t warnings_about(const char* word) {
    const std::vector<std::string> warnings = seen().warnings;
    return std::count_if(warnings.begin(), warnings.end(),
                         [&](const std::string& text) { return text.find(word) != std::string::npos; });
  }
};

// PoCL has had command buffers since version 3.1.
TEST_F(Extensions, CommandBuffersAreHiddenInBothLists) {
  const std::string names = device.getInfo<CL_DEVICE_EXTENSIONS>();
  EXPECT_EQ(names.find("command_buffer"), std::string::npos);
  EXPECT_NE(names.find("cl_khr_byte_addressable_store"), std::string::npos);

  constexpr cl_device_info extensions_with_version = 0x1060;
  std::string records(1 << 14, '\0');
  ASSERT_EQ(clGetDeviceInfo(device(), extensions_with_version, records.size(), records.data(), nullptr), CL_SUCCESS);
  EXPECT_EQ(records.find("command_buffer"), std::string::npos);
  EXPECT_NE(records.find("cl_khr_byte_addressable_store"), std::string::npos);
}

// In a process of its own, since every launch has a gate from then on.
TEST_F(Extensions, AProgramThatAsksForCommandBuffersAnywayGetsThemAndOneWarning) {
  if (is_on("NVIDIA")) GTEST_SKIP() << "it has no command buffers";
  const auto ask = [&] {
    cl_platform_id platform = device.getInfo<CL_DEVICE_PLATFORM>();
    clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
    const bool is_there = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR") != nullptr;
    std::_Exit(is_there && warnings_about("clEnqueueCommandBufferKHR") == 1 ? 0 : 1);
  };
  EXPECT_EXIT(ask(), testing::ExitedWithCode(0), "");
}

TEST_F(Extensions, ANativeKernelRunsAndIsWarnedOfOnce) {
  if (is_on("NVIDIA")) GTEST_SKIP() << "it has no native kernels";
  static int calls = 0;
  for (int time = 0; time < 2; ++time) {
    ASSERT_EQ(clEnqueueNativeKernel(
                  queue(), [](void*) { ++calls; }, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr),
              CL_SUCCESS);
  }
  queue.finish();
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(warnings_about("clEnqueueNativeKernel"), 1);
}

TEST_F(Extensions, ALargeCopyOfSharedMemoryIsWarnedOf) {
  using Copy = cl_int(cl_command_queue, cl_bool, void*, const void*, std::size_t, cl_uint, const cl_event*, cl_event*);
  const Words from(4 << 20, 7);
  Words to(from.size());
  ASSERT_EQ(entry_point<Copy>("clEnqueueSVMMemcpy")(queue(), CL_TRUE, to.data(), from.data(),
                                                    to.size() * sizeof(cl_uint), 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_TRUE(to == from);
  EXPECT_EQ(warnings_about("clEnqueueSVMMemcpy"), 1);
}

}  // namespace
