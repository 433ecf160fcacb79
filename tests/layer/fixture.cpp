#include "fixture.hpp"

#include <unistd.h>

#include <cstdlib>
#include <thread>

namespace {

constexpr std::chrono::seconds longest_hang{60};

struct Log {
  std::mutex mutex;
  Seen seen;
};

// A launch may still be running at exit.
Log& shared_log() {
  static Log* const log = new Log;
  return *log;
}

}  // namespace

bool is_intercepted() { return std::getenv("WITHOUT_CLSLICE") == nullptr; }

bool has_working_gates() { return std::getenv("GATES_FAIL") == nullptr; }

bool eventually(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + longest_hang;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

void end_this_process_if_it_hangs() { alarm(longest_hang.count()); }

Words mixed(Words data, cl_uint salt, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    data[i] = data[i] * 31 + salt + static_cast<cl_uint>(i / group_size * (count / group_size));
  }
  return data;
}

LayerTest::LayerTest()
    : device(clslice::find_device()),
      context(device),
      queue(context, CL_QUEUE_PROFILING_ENABLE),
      program(context, source, true),
      kernel(kernel_of(program)),
      buffer(make_buffer()) {
  const std::lock_guard lock(shared_log().mutex);
  shared_log().seen = {};
}

cl::Buffer LayerTest::make_buffer() const {
  Words data(items);
  return {context, CL_MEM_COPY_HOST_PTR, items * sizeof(cl_uint), data.data()};
}

cl::Event LayerTest::launch(const cl::CommandQueue& on, cl::Kernel& code, const cl::Buffer& data, cl_uint salt,
                            std::size_t count, const std::vector<cl::Event>& waits) {
  code.setArg(0, data);
  code.setArg(1, salt);
  cl::Event event;
  on.enqueueNDRangeKernel(code, cl::NullRange, count, group_size, &waits, &event);
  return event;
}

void LayerTest::launch_without_event(const cl::CommandQueue& on, cl::Kernel& code, const cl::Buffer& data,
                                     cl_uint salt) {
  code.setArg(0, data);
  code.setArg(1, salt);
  on.enqueueNDRangeKernel(code, cl::NullRange, items, group_size);
}

cl::CommandQueue LayerTest::exempt_queue() const {
  cl::CommandQueue plain(context);
  clslice::exempt(plain);
  return plain;
}

Words LayerTest::read(const cl::Buffer& data) const {
  Words words(items);
  queue.enqueueReadBuffer(data, CL_TRUE, 0, items * sizeof(cl_uint), words.data());
  return words;
}

Seen LayerTest::seen() {
  const std::lock_guard lock(shared_log().mutex);
  return shared_log().seen;
}

void LayerTest::expect_sliced(std::size_t launches) {
  EXPECT_GE(seen().slices, is_intercepted() ? launches * slices_each : 0);
  EXPECT_LE(seen().warnings.size(), has_working_gates() ? 0U : 1U) << testing::PrintToString(seen().warnings);
}

int main(int argc, char** argv) {
  clslice::Options options;
  options.max_groups = most_groups;
  options.budget = std::chrono::milliseconds(200);  // So that a busy machine causes no warning.
  options.exempt = {{"together"}};
  options.offset_safe = {{"by_offset"}};
  options.on_warning = [](const std::string& text) {
    const std::lock_guard lock(shared_log().mutex);
    if (text.find("watchdog") == std::string::npos && text.find("has waited") == std::string::npos)
      shared_log().seen.warnings.push_back(text);
  };
  options.on_slice = [](const clslice::Slice& slice) {
    const std::lock_guard lock(shared_log().mutex);
    ++(slice.kernel.empty() ? shared_log().seen.batches : shared_log().seen.slices);
  };
  if (is_intercepted()) clslice::intercept(options);
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  return RUN_ALL_TESTS();
}
