#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "platform/kernel_gpus.hpp"
#include "platform/profile_catalog.hpp"
#include "platform/system_limits.hpp"
#include "probe/display.hpp"
#include "support/temporary_folder.hpp"

namespace clslice {
namespace {

class Sysfs : public ::testing::Test {
 protected:
  std::optional<Duration> watchdog_of(const char* profile) const {
    return with_system_watchdog(built_in_profile(profile), root.path()).watchdog;
  }

  void add_card(const std::string& card, const std::string& driver) const {
    const auto file = root.write("sys/class/drm/" + card + "/device/uevent", "DRIVER=" + driver + "\nOF_NAME=x\n");
    std::filesystem::create_symlink("../../bus/drivers/" + driver, file.parent_path() / "driver");
  }

  testing::TemporaryFolder root;
};

TEST_F(Sysfs, KbaseIsFoundInACopyWithoutItsLinks) {
  root.write("sys/devices/platform/ffa30000.gpu/js_timeouts", "100 100 5000 3000 1500000 5500 5500 1502000\r\n");
  EXPECT_EQ(watchdog_of("rk3288"), Duration(3000));
}

TEST_F(Sysfs, WhatIsNotUnderstoodLeavesTheProfilesLimit) {
  for (const char* text :
       {"", "100 100 5000", "1 1 1 0 1 1 1 1", "1 1 1 x 1 1 1 1", "1 1 1 99999999999999999999 1 1 1 1"}) {
    root.write("sys/class/misc/mali0/device/js_timeouts", text);
    EXPECT_EQ(watchdog_of("rk3288"), Duration(5000)) << text;
    EXPECT_FALSE(read_limits("kbase", root.path()).at(0).is_known) << text;
  }
}

TEST_F(Sysfs, AnEarlyKbaseThatHidesItsLimitMayHaveAShortOne) {
  root.write("sys/class/misc/mali0/device/gpuinfo", "Mali-T76x MP4 r0p0 0x0750\n");
  EXPECT_THAT(read_limits("kbase", root.path()).at(0).note, ::testing::HasSubstr("100 ms"));
  root.write("sys/class/misc/mali0/device/js_timeouts", "0 0 0 0 0 0 0 0\n");
  EXPECT_THAT(read_limits("kbase", root.path()).at(0).note, ::testing::HasSubstr("100 ms"));
}

TEST_F(Sysfs, AProgressTimeoutIsTakenAtTheHighestClock) {
  root.write("sys/class/misc/mali0/device/progress_timeout", "2000000000\n");
  root.write("sys/class/misc/mali0/device/devfreq/fb000000.gpu/available_frequencies",
             "300000000 500000000 400000000\n");
  EXPECT_EQ(watchdog_of("rk3588"), Duration(4000));
}

TEST_F(Sysfs, AmdgpuHasOneLimitOrOneForEachRing) {
  const std::pair<const char*, std::optional<Duration>> cases[] = {
      {"\n", Duration(2000)},   {"0", Duration(2000)},
      {"7000", Duration(7000)}, {"9000,3000,1,1", Duration(3000)},
      {"-1", std::nullopt},     {"4000,-1,0,0", Duration(4000)}};
  for (const auto& [text, limit] : cases) {
    root.write("sys/module/amdgpu/parameters/lockup_timeout", text);
    EXPECT_EQ(watchdog_of("amd-rocm"), limit) << text;
  }
}

TEST_F(Sysfs, AmdgpusListIsTakenFromWhereItWasGivenSinceSysfsCutsItShort) {
  root.write("sys/module/amdgpu/parameters/lockup_timeout", "9000\n");
  root.write("etc/modprobe.d/gpu.conf",
             "options amdgpu dc=1 lockup_timeout=9000,4000,0,0\n"
             "#options amdgpu lockup_timeout=9000,1\n"
             "options radeon lockup_timeout=9000,2\n");
  root.write("etc/modprobe.d/gpu.conf.old", "options amdgpu lockup_timeout=9000,3\n");
  EXPECT_EQ(watchdog_of("amd-rocm"), Duration(4000));

  const auto command_line = root.write("proc/cmdline", "ro amdgpu.lockup_timeout=9000,3000,0,0 quiet\n");
  EXPECT_EQ(watchdog_of("amd-rocm"), Duration(3000));
  EXPECT_EQ(read_limits("amdgpu", root.path()).at(1).source, command_line);
}

TEST_F(Sysfs, AListThatAmdgpuWasNotLoadedWithIsIgnored) {
  root.write("sys/module/amdgpu/parameters/lockup_timeout", "9000\n");
  root.write("etc/modprobe.d/gpu.conf", "options amdgpu lockup_timeout=8000,4000\n");
  EXPECT_EQ(watchdog_of("amd-rocm"), Duration(9000));
  EXPECT_THAT(read_limits("amdgpu", root.path()).at(0).note, ::testing::HasSubstr("compute rings"));
}

TEST_F(Sysfs, OnlyADriverWithAGpuIsListed) {
  add_card("card0", "rockchip-drm");
  add_card("card1", "panfrost");
  add_card("renderD128", "panfrost");
  root.write("sys/module/radeon/parameters/lockup_timeout", "10000");
  const std::vector<KernelGpu> gpus = find_kernel_gpus(root.path());
  ASSERT_EQ(gpus.size(), 1U);
  EXPECT_EQ(gpus[0].driver, "panfrost");
  EXPECT_EQ(gpus[0].nodes, std::vector{root.path() / "dev/dri/renderD128"});
}

TEST_F(Sysfs, AGpuDrivesTheDisplaysOfItsCardOrItsChip) {
  add_card("card0", "amdgpu");
  add_card("card1", "nvidia");
  add_card("card2", "rockchip-drm");
  root.write("sys/class/drm/card0-DP-1/status", "connected\n");
  root.write("sys/class/drm/card1-DP-2/status", "disconnected\n");
  EXPECT_TRUE(drives_display("amd", root.path()));
  EXPECT_FALSE(drives_display("nvidia", root.path()));
  EXPECT_FALSE(drives_display("mali", root.path()));
  root.write("sys/class/drm/card2-HDMI-A-1/status", "connected\n");
  EXPECT_TRUE(drives_display("mali", root.path()));
  EXPECT_FALSE(drives_display("cpu", root.path()));
}

}  // namespace
}  // namespace clslice
