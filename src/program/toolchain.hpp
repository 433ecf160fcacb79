#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "driver/handle.hpp"
#include "platform/profile.hpp"
#include "program/disk_cache.hpp"
#include "program/origin.hpp"
#include "program/self_test.hpp"
#include "program/unit_text.hpp"
#include "reading/reader.hpp"
#include "slicing/layout.hpp"

namespace clslice {

/// The slow work behind slicing, for one device: reading, builds, and checks of the driver and of programs. Its members
/// block, so the dispatch thread only post()s them. They are thread-safe, and throw Error.
class Toolchain {
 public:
  using Post = std::function<void(std::function<void()>)>;
  using SelfTest = std::function<bool(cl_context, cl_device_id, Route)>;
  using Read = std::function<ProgramFacts(cl_context, const BuiltProgram&)>;

  /// The functions that the owner provides.
  struct Services {
    const DiskCache& cache;
    Post post;
    Post post_ahead;
    SelfTest self_test;
    Read read;  ///< If set, it stands in for the compiler process.
  };

  Toolchain(const DeviceInfo& device, const Profile& profile, Services services)
      : device_(device), profile_(profile), services_(std::move(services)) {}

  const DeviceInfo& device() const { return device_; }
  const Profile& profile() const { return profile_; }

  /// Runs `task` on the build thread, and wakes the engine after it.
  void post(std::function<void()> task) const { services_.post(std::move(task)); }

  /// The same, on the thread for work that no launch is waiting for yet. The task may be dropped.
  void post_ahead(std::function<void()> task) const;

  /// Why the program cannot be read, or empty if read() is worth calling. It does not block.
  std::string why_unreadable(const Origin& origin) const;

  ProgramFacts read(cl_context context, const Origin& origin) noexcept;

  /// What the driver would now add to a build from its environment.
  std::string environment_options() const;

  /// While stopped, reads fail at once. It does not block.
  void stop_reads(bool is_stopped) { reader_.set_stopped(is_stopped); }

  /// The test runs once for each device, driver version and `route`, which is offsets or prelude.
  bool passes_self_test(cl_context context, Route route);

  /// Builds a twin that the compiler process wrote, through the disk cache.
  ProgramHandle build_rewritten(cl_context context, Recipe twin) const;

  /// Builds `original` with the prelude in front, through the disk cache. Throws unless the result is the same program
  /// as the one that was built when its files had this `fingerprint`.
  ProgramHandle build_twin(cl_context context, const Recipe& original, const std::string& fingerprint,
                           const Layout& layout) const;

  /// Throws unless what the recipe reads is as it was when it had this `fingerprint`.
  std::vector<UnitText> read_unchanged(const Recipe& recipe, const std::string& fingerprint) const;

  /// For the disk cache: the key is different for each device and driver version.
  std::string cache_key(const char* kind, const std::string& subject) const;

 private:
  ProgramHandle build_cached(cl_context context, const Recipe& recipe, const std::string& fingerprint,
                             const std::function<void(cl_program)>& check) const;
  bool has_program_scope_variables(cl_program twin, std::vector<UnitText>& units) const;

  const DeviceInfo& device_;
  const Profile& profile_;
  const Services services_;
  const DiskCache& cache_ = services_.cache;
  Reader reader_{device_, cache_};

  std::mutex self_test_mutex_;  // Held while a test runs, so that it runs once.
  std::map<Route, bool> self_test_results_;
};

}  // namespace clslice
