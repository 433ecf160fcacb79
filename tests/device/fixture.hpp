#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "support/has_compiler.hpp"
#include "support/rig.hpp"

namespace clslice::testing {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Values = std::vector<cl_uint>;

/// Comes first among a fixture's bases, and so outlives its OpenCL objects. Every test is thereby a test for leaks.
class ReferenceCheck {
 protected:
  ~ReferenceCheck();
};

/// Where the drivers under test differ, with or without clslice.
struct Quirks {
  explicit Quirks(const Rig& rig);

  /// Oclgrind runs a queue inside the call that flushes it, and is not thread-safe. So submit waits for the job's end.
  bool is_synchronous;
  /// Mesa's drivers crash on a program-scope variable, and on a dimension past the third.
  bool crashes_on_rare_code;
  /// PoCL aborts the process when a user event fails, and rusticl runs the commands behind it all the same.
  bool mishandles_failed_events;
  /// PoCL and NVIDIA keep compiled programs themselves, so clslice stores no twins for them.
  bool caches_builds;
};

#define REQUIRE_ASYNCHRONY() \
  if (quirks.is_synchronous) GTEST_SKIP() << "on this driver, submit waits for the job's end"

#define REQUIRE_PRELUDE() \
  if (has_compiler()) GTEST_SKIP() << "it is about twins behind the prelude"

class DeviceTest : public ::testing::Test, private ReferenceCheck, protected Rig {
 protected:
  static constexpr std::size_t group_items = 4;
  static constexpr std::uint64_t slice_groups = 3;

  /// Forces slices of `slice_groups`, and collects the warnings about kernels. The budget is out of reach of a busy
  /// machine.
  Options forcing_options();

  /// The test's dispatcher, made from forcing_options() unless restart() came first.
  Dispatcher& dispatcher();
  void restart(const Options& options) { dispatcher_.emplace(options); }
  void stop() { dispatcher_.reset(); }

  std::vector<std::string> warnings() const;

  /// Of a program of small kernels whose first argument has one uint for each work-group:
  ///   visit(out)         out[group] += 1
  ///   append(out, digit) out[group] = out[group] * 10 + digit
  ///   idle(out, rounds)  loops, and writes nothing
  cl::Kernel basic_kernel(const char* name);

  /// Submits `groups` work-groups in one dimension.
  Job submit(const cl::Kernel& kernel, std::size_t groups, const std::vector<Argument>& arguments,
             const WaitList& wait_list = {});

  /// A job that runs for hours unless it is cancelled, in slices of microseconds.
  Job submit_endless(const cl::CommandQueue& its_queue);

  /// Runs a kernel whose only argument has one uint for each work-item. Its values are returned.
  std::pair<Job, Values> run(const cl::Kernel& kernel, std::size_t groups);

  const Quirks quirks{*this};

 private:
  cl::Program basic_program_;
  mutable std::mutex warnings_mutex_;
  std::vector<std::string> warnings_;
  std::optional<Dispatcher> dispatcher_;
};

/// Waits for the job, which must have completed in slices of at most `most_groups`.
void expect_sliced(const Job& job, std::uint64_t most_groups = 3);

/// Waits for the job, which must have completed in one enqueue, for a reason that contains `reason`.
void expect_whole(const Job& job, const std::string& reason);

/// `action` must throw an Error of kind bad_input, with this OpenCL code and all of `words` in its message.
void expect_refused(const std::function<void()>& action, int code, std::initializer_list<const char*> words);

/// Polls until `condition` holds. The limit, after which it gives false, only keeps a broken test from hanging.
bool eventually(const std::function<bool()>& condition);

/// `value(i)` for each i below `count`.
Values tabulate(std::size_t count, const std::function<std::size_t(std::size_t)>& value);

}  // namespace clslice::testing
