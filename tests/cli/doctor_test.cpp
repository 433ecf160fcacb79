#include <unistd.h>

#include "command_fixture.hpp"

namespace clslice::testing {
namespace {

constexpr const char* pasted_log =
    "[ 6247.837157] mali ffa30000.gpu: JS: Job Hard-Stopped (took more than 50 ticks at 100 ms/tick)"
    "[ 6247.854615] mali ffa30000.gpu: error detected from slot 0, job status 0x00000004 (TERMINATED)"
    "[ 6247.863451] mali ffa30000.gpu: t6xx: GPU fault 0x04 from job slot 0";

class Doctor : public CommandFixture {
 protected:
  void add_tinker_board() const {
    folder.write("tree/proc/device-tree/compatible", std::string("asus,rk3288-tinker\0rockchip,rk3288\0", 35));
    folder.write("tree/sys/class/misc/mali0/device/js_timeouts", "100 100 5000 3000 1500000 5500 5500 1502000\n");
    folder.write("tree/sys/class/misc/mali0/device/gpuinfo", "Mali-T76x 4 cores r1p0 0x0750\n");
  }

  std::string remedies(const std::string& before = "") const {
    return json_of("doctor --sysroot tree", before).at("gpus").at(0).at("remedies").dump();
  }
};

TEST_F(Doctor, ExplainsAPastedLogFromAFileOrAPipe) {
  folder.write("my log", pasted_log);
  const auto incidents = json_of("doctor --log -", "cat 'my log' |").at("incidents");
  ASSERT_EQ(incidents.size(), 1U);
  EXPECT_EQ(incidents[0].at("driver"), "kbase");
  EXPECT_EQ(incidents[0].at("kind"), "timeout");
  EXPECT_EQ(incidents[0].at("limit_ms"), 5000);
  const std::string text = run("doctor --log 'my log'").output;
  EXPECT_TRUE(says(text, "5 s."));
  EXPECT_TRUE(says(text, "clslice run -- PROGRAM"));
}

TEST_F(Doctor, OffersNoSlicingForAFaultAndNoLimitThatTheLogLacks) {
  folder.write("log",
               "[1.0] panfrost 1.gpu: js fault, js=1, status=JOB_BUS_FAULT, head=0x1\n"
               "[90.0] panthor 1.gpu: [drm] job timeout: pid=7, comm=a\"\\\xFF, seqno=2\n");
  const auto incidents = json_of("doctor --log log").at("incidents");
  ASSERT_EQ(incidents.size(), 2U);
  EXPECT_EQ(incidents[0].at("kind"), "fault");
  EXPECT_TRUE(says(incidents[0].at("remedy"), "cannot cure"));
  EXPECT_FALSE(incidents[1].contains("limit_ms"));
  EXPECT_EQ(incidents[1].at("process"), "a\"\\\uFFFD");
}

TEST_F(Doctor, ListsADeviceWithItsProfileAndSelfTests) {
  add_driver("pocl", "libpocl.so.2");
  add_driver("rude", RUDE_DRIVER);
  const auto device = json_of("doctor --log /dev/null 2>/dev/null").at("devices").at(0);
  EXPECT_EQ(device.at("profile").at("name"), "pocl");
  EXPECT_TRUE(says(device.at("profile_reason"), "Portable Computing Language"));
  for (const char* test : {"twins", "offsets", "clock"}) EXPECT_EQ(device.at("self_tests").at(test), true) << test;
  EXPECT_FALSE(exists(folder.path() / "clslice"));
}

TEST_F(Doctor, ReadsACopiedTreeAndWarnsOfABudgetNearItsLimit) {
  add_tinker_board();
  add_driver("pocl", "libpocl.so.2");
  const auto report = json_of("doctor --sysroot tree --profile rk3288 --budget 1s");
  EXPECT_EQ(report.at("board").at(1), "rockchip,rk3288");
  EXPECT_TRUE(says(report.at("route").at("reason"), "libOpenCL"));
  EXPECT_EQ(report.at("limits").at(1).at("limit_ms"), 3000);
  EXPECT_TRUE(says(report.at("devices").at(0).at("warnings").at(0), "watchdog limit of 3 s"));
  EXPECT_TRUE(says(report.at("log").at("unread_because"), "--log"));
}

TEST_F(Doctor, OutlivesADriverThatCrashes) {
  add_driver("rude", RUDE_DRIVER);
  folder.write("log", pasted_log);
  const auto report = json_of("doctor --log log 2>/dev/null", "RUDE_DRIVER_CRASHES=1");
  EXPECT_TRUE(says(report.at("problems").dump(), "crashed"));
  EXPECT_EQ(report.at("incidents").size(), 1U);
}

TEST_F(Doctor, NamesTheLibmaliForTheGpusRevision) {
  add_tinker_board();
  EXPECT_TRUE(says(remedies(), "libmali-midgard-t76x-*-r1p0"));
  folder.write("tree/etc/OpenCL/vendors/mali.icd", "libMaliOpenCL.so\n");
  EXPECT_TRUE(says(remedies(), "The DDK is not compatible"));
}

TEST_F(Doctor, NamesEachStepThatRusticlStillLacks) {
  folder.write("tree/sys/class/drm/renderD128/device/uevent", "DRIVER=panfrost\n");
  EXPECT_TRUE(says(remedies(), "mesa-opencl-icd"));
  folder.write("tree/etc/OpenCL/vendors/rusticl.icd", "libRusticlOpenCL.so.1\n");
  EXPECT_FALSE(says(remedies(), "mesa-opencl-icd"));
  EXPECT_TRUE(says(remedies(), "RUSTICL_ENABLE=panfrost"));
  EXPECT_TRUE(says(remedies("RUSTICL_ENABLE=panfrost"), "newer Mesa"));
}

TEST_F(Doctor, NamesTheGroupOfANodeThatIsClosedToTheUser) {
  folder.write("tree/sys/class/drm/renderD128/device/uevent", "DRIVER=amdgpu\n");
  const auto node = folder.write("tree/dev/dri/renderD128", "");
  EXPECT_FALSE(says(remedies(), "usermod"));
  permissions(node, std::filesystem::perms::group_read | std::filesystem::perms::group_write);

  // Root may open anything, unless it gives that up.
  const std::string as_a_user = geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override" : "";
  if (geteuid() == 0 &&
      (chown(node.c_str(), 0, 1) != 0 || run_shell(as_a_user + " test -w " + node.native()).status != 1)) {
    GTEST_SKIP() << "this root cannot give up its right to open everything";
  }
  EXPECT_TRUE(says(remedies(as_a_user), "sudo usermod -aG "));
}

TEST_F(Doctor, RefusesWhatItCannotRead) {
  folder.write("kern.log.2.gz", "\x1F\x8B\x08");
  EXPECT_TRUE(says(run("doctor --log -", "true |").output, "It is empty"));
  expect_refusal("doctor --log missing", "missing: No such file");
  expect_refusal("doctor --log vendors", "Is a directory");
  expect_refusal("doctor --log kern.log.2.gz", "zcat");
  expect_refusal("doctor --sysroot missing", "not a folder");
  expect_refusal("doctor --profile missing", "no profile 'missing'");
}

}  // namespace
}  // namespace clslice::testing
