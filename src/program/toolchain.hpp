#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "driver/handle.hpp"
#include "platform/profile.hpp"
#include "program/disk_cache.hpp"
#include "program/recipe.hpp"
#include "program/self_test.hpp"

namespace clslice {

/// The slow work behind slicing, for one device: builds, and checks of the driver and of programs. Its members block,
/// so the dispatch thread only post()s them. They are thread-safe, and throw Error.
class Toolchain {
 public:
  using Post = std::function<void(std::function<void()>)>;
  using SelfTest = std::function<SelfTestResult(cl_context, cl_device_id)>;

  Toolchain(const DeviceInfo& device, const Profile& profile, const DiskCache& cache, Post post, SelfTest self_test)
      : device_(device), profile_(profile), cache_(cache), post_(std::move(post)), self_test_(std::move(self_test)) {}

  const DeviceInfo& device() const { return device_; }

  /// Runs `task` on the build thread, and wakes the engine after it.
  void post(std::function<void()> task) const { post_(std::move(task)); }

  /// Runs once per device and driver version.
  SelfTestResult self_test(cl_context context);

  /// Builds `twin`, of a program whose recipe is `original`, through the disk cache. If that recipe may change, it must
  /// still build to `its_identity` right after the twin.
  ProgramHandle build_twin(cl_context context, const Recipe& twin, const Recipe& original,
                           const std::string& its_identity) const;

  /// Bytes that are equal for two programs only if they are the same code.
  std::string identity(cl_program program) const;

  /// `built` is the recipe's program or its twin.
  bool has_program_scope_variables(cl_context context, const Recipe& recipe, cl_program built) const;

  /// For the disk cache: the key is different for each device and driver version.
  std::string cache_key(const char* kind, const std::string& subject) const;

 private:
  const DeviceInfo& device_;
  const Profile& profile_;
  const DiskCache& cache_;
  Post post_;
  SelfTest self_test_;

  std::mutex self_test_mutex_;  // Held while the test runs, so that it runs once.
  std::optional<SelfTestResult> self_test_result_;
};

}  // namespace clslice
