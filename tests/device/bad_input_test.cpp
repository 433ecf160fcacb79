#include <cmath>
#include <cstdlib>
#include <iostream>

#include "fixture.hpp"
#include "support/temporary_folder.hpp"

namespace clslice::testing {
namespace {

class BadInput : public DeviceTest {
 protected:
  std::function<void()> with_range(const Extent& offset, const Extent& global, const Extent& local) {
    return [=] { dispatcher().submit(queue, basic_kernel("append"), offset, global, local, {out, 1U}); };
  }

  std::function<void()> with_arguments(const std::vector<Argument>& arguments) {
    return [=] { submit(basic_kernel("append"), 7, arguments); };
  }

  /// Nothing that was refused has run, or still holds up the queue.
  void expect_no_harm() {
    expect_sliced(submit(basic_kernel("append"), 7, {out, 2U}));
    EXPECT_THAT(download(out), Each(2U));
  }

  const cl::Buffer out = zeros(7);
};

TEST_F(BadInput, BudgetsAndShares) {
  const Duration before = dispatcher().budget(device);
  for (const double value : {0.0, -1.0, std::nan(""), HUGE_VAL}) {
    Options options;
    options.budget = Duration(value);
    expect_refused([&] { const Dispatcher refused(options); }, 0, {"budget", "such as 4ms"});
    expect_refused([&] { dispatcher().set_budget(Duration(value)); }, 0, {"budget", "such as 4ms"});
    expect_refused([&] { dispatcher().set_share(value); }, 0, {"share", "such as 80%"});
  }
  EXPECT_EQ(dispatcher().budget(device), before);
}

TEST_F(BadInput, Ranges) {
  const std::size_t most_items = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  const std::size_t most_x = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0];
  expect_refused(with_range({}, {}, {}), CL_INVALID_WORK_DIMENSION, {"'append'", "no global size"});
  expect_refused(with_range({}, 28, {4, 1}), CL_INVALID_WORK_DIMENSION, {"local size has 2 dimensions"});
  expect_refused(with_range(1, {28, 1}, {}), CL_INVALID_WORK_DIMENSION, {"offset has 1 dimensions"});
  expect_refused(with_range({}, 30, 4), CL_INVALID_WORK_GROUP_SIZE, {"30 is not a multiple", "round it up"});
  expect_refused(with_range({}, 28, 0), CL_INVALID_WORK_ITEM_SIZE, {"local size is 0"});
  expect_refused(with_range({}, 2 * most_x, 2 * most_x), CL_INVALID_WORK_ITEM_SIZE, {"the device takes 1 to"});
  expect_refused(with_range({}, {most_x, most_items / most_x + 1}, {most_x, most_items / most_x + 1}),
                 CL_INVALID_WORK_GROUP_SIZE, {"too large", "at most"});
  expect_refused(with_range(-1, 28, 4), CL_INVALID_GLOBAL_OFFSET, {"negative"});
  expect_refused(with_range({}, {1 << 30, 1 << 30, 1 << 30}, {1, 1, 1}), CL_INVALID_GLOBAL_WORK_SIZE, {"reduce it"});
  if (sizeof(std::size_t) > 4) expect_refused(with_range({}, -4, 4), CL_INVALID_GLOBAL_WORK_SIZE, {"negative"});
  expect_no_harm();
}

// OpenCL 2.1 made it legal.
TEST_F(BadInput, AnEmptyRangeIsRefusedOrDoesNothing) {
  if (device.getInfo<CL_DEVICE_VERSION>() < "OpenCL 2.1") {
    expect_refused(with_range({}, 0, 4), CL_INVALID_GLOBAL_WORK_SIZE, {"global size is 0"});
  } else {
    for (const Extent& local : {Extent{4, 1}, Extent{}}) {
      const Job job = dispatcher().submit(queue, basic_kernel("append"), {}, {28, 0}, local, {out, 1U});
      job.wait();
      EXPECT_EQ(job.status(), JobStatus::completed);
      EXPECT_EQ(job.statistics().slices, 0U);
    }
  }
  expect_no_harm();
}

TEST_F(BadInput, Arguments) {
  expect_refused(with_arguments({out}), CL_INVALID_KERNEL_ARGS, {"takes 2 arguments and was given 1", "setArg"});
  expect_refused(with_arguments({out, 1U, 1U}), CL_INVALID_KERNEL_ARGS, {"was given 3"});
  expect_refused(with_arguments({out, 1.0}), CL_INVALID_ARG_SIZE, {"argument 1", "8 bytes"});
  expect_refused(with_arguments({cl_ushort{1}, 1U}), CL_INVALID_ARG_SIZE, {"argument 0"});

  const cl::Kernel scratch(compile("kernel void k(global uint* out, local uint* s) { *s = 1; *out = *s; }"), "k");
  const auto too_much = static_cast<std::size_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()) + 64;
  expect_refused([&] { submit(scratch, 7, {out, cl::Local(too_much)}); }, CL_OUT_OF_RESOURCES, {"local memory"});
  expect_no_harm();
}

TEST_F(BadInput, EmptyAndForeignObjects) {
  const Rig other;
  const cl::Kernel kernel = basic_kernel("visit");
  expect_refused([&] { dispatcher().submit(cl::CommandQueue(), kernel, {}, 28, 4, {out}); }, CL_INVALID_COMMAND_QUEUE,
                 {"queue is empty"});
  expect_refused([&] { submit(cl::Kernel(), 7, {out}); }, CL_INVALID_KERNEL, {"kernel is empty"});
  expect_refused([&] { dispatcher().submit(other.queue, kernel, {}, 28, 4, {out}); }, CL_INVALID_CONTEXT,
                 {"different contexts"});
  expect_refused([&] { submit(kernel, 7, {other.zeros(7)}); }, CL_INVALID_MEM_OBJECT, {"argument 0", "context"});
  expect_refused([&] { submit(kernel, 7, {out}, {cl::Event()}); }, CL_INVALID_EVENT_WAIT_LIST, {"event 0"});
  cl::UserEvent foreign(other.context);
  foreign.setStatus(CL_COMPLETE);  // NVIDIA's driver hangs on the release of a context with one that is not.
  expect_refused([&] { submit(kernel, 7, {out}, {foreign}); }, CL_INVALID_EVENT_WAIT_LIST, {"another context"});
  expect_refused([&] { dispatcher().budget(cl::Device()); }, CL_INVALID_DEVICE, {"device is empty"});
  expect_refused([&] { build(cl::Program()); }, CL_INVALID_PROGRAM, {"program is empty"});
  expect_no_harm();
}

TEST_F(BadInput, ABuildErrorCarriesTheLog) {
  expect_refused([&] { compile("kernel void k(global int* out) {\n  *out = misspelt;\n}"); }, CL_BUILD_PROGRAM_FAILURE,
                 {"misspelt", "2"});
}

TEST_F(BadInput, AnUnknownDeviceListsTheKnownOnes) {
  const std::string name = device.getInfo<CL_DEVICE_NAME>().substr(0, 8);
  expect_refused([] { find_device("abacus"); }, CL_DEVICE_NOT_FOUND, {"'abacus'", name.c_str()});
  EXPECT_EQ(find_device(name), device());
}

// The loader reads its variables once, so this needs a process of its own.
TEST(NoDeviceDeathTest, NamesWhatToInstall) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto search_without_drivers = [] {
    try {
      const TemporaryFolder empty;
      setenv("OCL_ICD_VENDORS", empty.path().c_str(), 1);
      unsetenv("OCL_ICD_FILENAMES");
      find_device();
    } catch (const Error& error) {
      std::cerr << error.what();
      std::_Exit(error.kind() == Error::Kind::failure ? 0 : 1);
    }
  };
  EXPECT_EXIT(search_without_drivers(), ::testing::ExitedWithCode(0), "no OpenCL device.*pocl-opencl-icd");
}

}  // namespace
}  // namespace clslice::testing
