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
#include "program/unit_text.hpp"
#include "slicing/layout.hpp"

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

  /// Builds `original` behind the prelude, through the disk cache. Throws unless that is the same program as the one
  /// that was built when its files had this `fingerprint`.
  ProgramHandle build_twin(cl_context context, const Recipe& original, const std::string& fingerprint,
                           const Layout& layout) const;

  /// Throws unless what the recipe reads is as it was when it had this `fingerprint`.
  std::vector<UnitText> read_unchanged(const Recipe& recipe, const std::string& fingerprint) const;

  /// For the disk cache: the key is different for each device and driver version.
  std::string cache_key(const char* kind, const std::string& subject) const;

 private:
  bool has_program_scope_variables(cl_program twin, std::vector<UnitText>& units) const;

  const DeviceInfo& device_;
  const Profile& profile_;
  const DiskCache& cache_;
  Post post_;
  SelfTest self_test_;

  std::mutex self_test_mutex_;  // Held while the test runs, so that it runs once.
  std::optional<SelfTestResult> self_test_result_;
};

}  // namespace clslice
