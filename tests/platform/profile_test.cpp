#include <gtest/gtest.h>

#include <array>

#include "clslice/error.hpp"
#include "core/text.hpp"
#include "platform/profile_catalog.hpp"
#include "support/temporary_folder.hpp"

namespace clslice {
namespace {

DeviceInfo gpu_named(const char* platform, const char* name, const char* driver_version = "") {
  DeviceInfo device;
  device.type = CL_DEVICE_TYPE_GPU;
  device.platform_name = platform;
  device.name = name;
  device.driver_version = driver_version;
  return device;
}

const DeviceInfo tinker_board = gpu_named("ARM Platform", "Mali-T760");

class Profiles : public ::testing::Test {
 protected:
  ProfileFile load(const std::string& text) const { return find_profile(folder.write("mine.toml", text), {}); }

  std::string chosen(const DeviceInfo& device, const Texts& board = {}) const {
    return ProfileCatalog(folder.path()).choose(device, board).profile.name;
  }

  std::string refusal_of(const std::string& text) const {
    try {
      load(text);
    } catch (const Error& error) {
      return error.kind() == Error::Kind::bad_input ? error.what() : "not as bad input";
    }
    return "accepted";
  }

  testing::TemporaryFolder folder;
};

TEST_F(Profiles, AreChosenByDeviceAndDriver) {
  const char* amd = "AMD Accelerated Parallel Processing";
  const std::pair<DeviceInfo, const char*> cases[] = {
      {tinker_board, "rk3288"},
      {gpu_named("ARM Platform", "Mali-T860"), "rk3399"},
      {gpu_named("ARM Platform", "Mali-T628"), "odroid-xu4"},
      {gpu_named("ARM Platform", "Mali-G52 MC2 r1p0"), "mali-g52"},
      {gpu_named("ARM Platform", "Mali-LODX r0p0"), "rk3588"},
      {gpu_named("ARM Platform", "Mali-G610 r0p0"), "rk3588"},
      {gpu_named("ARM Platform", "Mali-G78"), "mali"},
      {gpu_named("rusticl", "Mali-T760 (Panfrost)"), "panfrost-midgard"},
      {gpu_named("rusticl", "Mali-G31 (Panfrost)"), "panfrost"},
      {gpu_named("rusticl", "Mali-G610 (Panfrost)"), "panthor"},
      {gpu_named(amd, "Kalindi", "1445.5 (VM)"), "amd-fglrx"},
      {gpu_named(amd, "gfx1103", "3602.0 (HSA1.1,LC)"), "amd-rocm"},
      {gpu_named("NVIDIA CUDA", "NVIDIA H100"), "nvidia"},
      {gpu_named("Portable Computing Language", "A GPU through PoCL"), "default"},
      {gpu_named("", ""), "default"}};
  for (const auto& [device, profile] : cases) EXPECT_EQ(chosen(device), profile) << device.name;

  DeviceInfo processor = gpu_named(amd, "AMD A6-1450 APU with Radeon(TM) HD Graphics");
  processor.type = CL_DEVICE_TYPE_CPU;
  EXPECT_EQ(chosen(processor), "cpu");
}

// But for the last two, these are the names in published clinfo listings.
TEST_F(Profiles, UnderMesaAreChosenByTheVendorAndNotByWordsInTheName) {
  const std::array<const char*, 4> cases[] = {
      {"Clover", "AMD KABINI (DRM 2.43.0, LLVM 3.8.0)", "AMD", "amd-clover"},
      {"Clover", "RENOIR (renoir, LLVM 15.0.7, DRM 3.54, 6.5.3-060503-generic)", "AMD", "amd-clover"},
      {"rusticl", "AMD Radeon Graphics (radeonsi, raphael_mendocino, LLVM 19.1.1, DRM 3.59)", "AMD", "amd-rusticl"},
      {"OpenCL for the Raspberry Pi VideoCore IV GPU", "VideoCore IV GPU", "Broadcom", "default"},
      {"Clover", "NV137 (DRM 1.3.1, 6.1.0-13-amd64)", "NVIDIA", "clover"},
      {"rusticl", "zink Vulkan 1.3 (6.1.0-13-amd64)", "Intel", "default"}};
  for (const auto& [platform, name, vendor, profile] : cases) {
    DeviceInfo device = gpu_named(platform, name);
    device.vendor = vendor;
    EXPECT_EQ(chosen(device), profile) << name;
  }
}

TEST_F(Profiles, TheDeviceTreeTellsChipsWithOneGpuApart) {
  EXPECT_EQ(chosen(tinker_board, {"asus,rk3288-tinker", "rockchip,rk3288"}), "rk3288");
  EXPECT_EQ(chosen(tinker_board, {"samsung,exynos7420"}), "mali");
}

TEST_F(Profiles, EachBuiltInOneSaysWhatItRestsOnAndReadsBackAsShown) {
  for (const ProfileFile& profile : built_in_profiles()) {
    EXPECT_NE(profile.basis, ProfileFile::Basis::unstated) << profile.name;
    EXPECT_FALSE(profile.evidence.empty()) << profile.name;
    EXPECT_FALSE(watchdog_warning(profile, profile.options.budget.value_or(default_budget))) << profile.name;
    EXPECT_EQ(to_toml(load(to_toml(profile))), to_toml(profile));
  }
}

TEST_F(Profiles, AUsersFileAmendsTheBuiltInOneOfItsName) {
  folder.write("RK3288.toml", "budget = '2ms'");
  const ProfileFile profile = ProfileCatalog(folder.path()).choose(tinker_board, {}).profile;
  EXPECT_EQ(profile.options.budget, Duration(2));
  EXPECT_EQ(profile.watchdog, Duration(5000));
}

TEST_F(Profiles, AUsersNewProfileWinsWhereItMatchesAndABrokenOneIsOnlyReported) {
  folder.write("mine.toml", "match.device = 'mali-t7'");
  folder.write("rk3399.toml", "lead = 'soon'");
  EXPECT_EQ(chosen(tinker_board), "mine");
  EXPECT_EQ(chosen(gpu_named("ARM Platform", "Mali-T860")), "rk3399");
  ASSERT_EQ(ProfileCatalog(folder.path()).problems.size(), 1U);
  EXPECT_TRUE(contains(ProfileCatalog(folder.path()).problems[0], "rk3399.toml:1: lead"));
}

TEST_F(Profiles, ReadTheSameAsPeopleSaveThem) {
  const ProfileFile profile = load(
      "\xEF\xBB\xBF# Mine\r\nBudget = \"2 MS\"\r\nWaiting = 'Callback'\r\nlow-priority = 'yes'\r\nlead = 0.25\r\n"
      "inherits = 'Panfrost'\r\n[Match]\r\nType = 'GPU'");
  EXPECT_EQ(profile.options.budget, Duration(2));
  EXPECT_EQ(profile.waiting, Profile::Waiting::callback);
  EXPECT_TRUE(profile.low_priority);
  EXPECT_EQ(profile.lead, Duration(0.25));
  EXPECT_EQ(profile.clock, Profile::Clock::host);
  EXPECT_EQ(profile.type, Texts{"gpu"});
}

TEST_F(Profiles, ANonAsciiLetterIsTextInQuotesAndAnErrorOutside) {
  EXPECT_THROW(load("budget = 500\u00B5s\n"), Error);
  EXPECT_THROW(load("\u00E9 = 1\n"), Error);
  EXPECT_EQ(load("description = \"\"\"\\\n  \u00E9t\u00E9\"\"\"\n").description, "\u00E9t\u00E9");
}

TEST_F(Profiles, AWrongKeyTypeOrValueIsNamedWithItsLine) {
  const std::pair<std::string, const char*> cases[] = {
      {"budgte = '4ms'", ":2: budgte: there is no such key"},
      {"budget = 4ms", ":2: cannot read 'budget = 4ms'"},
      {"budget = '-1ms'", ":2: budget:"},
      {"budget = ['4ms', '5ms']", ":2: budget:"},
      {"lead = nan", ":2: lead:"},
      {"lead = '5s'", ":2: lead: 5000ms is out of range"},
      {"waiting = 'spin'", ":2: waiting: 'spin' is not one of"},
      {"match.device = 760", ":2: match.device: 760 is not text"},
      {"low_priority = 2024-01-01", ":2: low_priority:"},
      {"inherits = 'nothing'", ":2: inherits: no built-in profile"},
      {"format = 2", ":2: format: this clslice reads format 1"},
      {"poll = 1\nPoll = 2", ":3: poll: it is given twice"},
      {"cache = 'off'", ":2: cache: this option is for a whole process"},
      {"a = " + std::string(5000, '['), ":2: cannot read"},
      {std::string(70'000, '#'), "longer than 65536 bytes"}};
  for (const auto& [text, message] : cases) {
    const std::string refusal = refusal_of("# Mine\n" + text);
    EXPECT_TRUE(contains(refusal, "mine.toml") && contains(refusal, message)) << refusal;
  }
}

TEST_F(Profiles, TheSystemsWatchdogReplacesTheUsualOneButNotTheUsers) {
  folder.write("sys/class/misc/mali0/device/js_timeouts", "100 50 200 100 60000 300 200 60100\n");
  const Profile early_kernel = with_system_watchdog(built_in_profile("rk3288"), folder.path());
  EXPECT_EQ(early_kernel.watchdog, Duration(100));
  EXPECT_FALSE(watchdog_warning(early_kernel, Duration(25)));
  EXPECT_TRUE(watchdog_warning(early_kernel, Duration(26)));
  EXPECT_EQ(with_system_watchdog(load("inherits = 'rk3288'\nwatchdog = '1s'"), folder.path()).watchdog, Duration(1000));
}

}  // namespace
}  // namespace clslice
