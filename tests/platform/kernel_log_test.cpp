#include "platform/kernel_log.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/text.hpp"

namespace clslice {
namespace {

std::vector<Incident> decoded(std::string_view log, std::size_t piece = 1000) {
  std::vector<Incident> incidents;
  LogDecoder decoder([&](const Incident& incident) { incidents.push_back(incident); });
  for (std::size_t at = 0; at < log.size(); at += piece) decoder.feed(log.substr(at, piece));
  decoder.finish();
  return incidents;
}

/// All that is known of the incidents, but for where they are.
std::string digest_of(std::string_view log, std::size_t piece = 1000) {
  std::string text;
  for (const Incident& incident : decoded(log, piece)) {
    text += (text.empty() ? "" : "; ") + incident.driver;
    text += incident.kind == Incident::Kind::timeout ? " timeout" : " fault";
    if (incident.is_of_request) text += " of request";
    if (incident.limit) text += fmt::format(" limit={:g}", incident.limit->count());
    if (incident.limit_cycles) text += fmt::format(" cycles={}", *incident.limit_cycles);
    if (incident.stall) text += fmt::format(" stall={:g}", incident.stall->count());
    if (!incident.detail.empty()) text += ' ' + incident.detail;
    if (!incident.process.empty()) text += " by " + incident.process;
    if (incident.pid) text += fmt::format(" pid={}", *incident.pid);
    if (incident.was_reset) text += " reset";
  }
  return text;
}

struct LogSample {
  const char* expected;
  std::vector<std::string> messages;
};

const std::string hard_stop = "mali ffa30000.gpu: JS: Job Hard-Stopped (took more than 50 ticks at 100 ms/tick)";

const LogSample log_samples[] = {
    {"kbase timeout limit=5000",
     {hard_stop, "mali ffa30000.gpu: error detected from slot 0, job status 0x00000004 (TERMINATED)",
      "mali ffa30000.gpu: t6xx: GPU fault 0x04 from job slot 0"}},
    {"kbase timeout limit=100 reset",
     {"mali ffe40000.gpu_mali_vulkan: JS: Job Hard-Stopped (took more than 2 ticks at 50 ms/tick)",
      "mali ffe40000.gpu: JS: Job has been on the GPU for too long (JS_RESET_TICKS_SS/DUMPING timeout hit). Issuing",
      "mali ffe40000.gpu: Preparing to soft-reset GPU: Waiting (up to 3000 ms) for all jobs to complete soft-stop",
      "mali ffe40000.gpu: Resetting GPU (allowing up to 500 ms)", "mali ffe40000.gpu: Reset complete",
      "mali ffe40000.gpu: error detected from slot 1, job status 0x00004002 (UNKNOWN)",
      "mali ffe40000.gpu: t6xx: GPU fault 0x4002 from job slot 1"}},
    {"kbase timeout limit=5000; kbase timeout limit=5000", {hard_stop, hard_stop}},
    {"kbase fault DATA_INVALID_FAULT",
     {"mali ff9a0000.gpu: error detected from slot 1, job status 0x00000058 (DATA_INVALID_FAULT)",
      "mali ff9a0000.gpu: t6xx: GPU fault 0x58 from job slot 1"}},
    {"kbase fault",  // The hard stop is the fault's doing, and no time-out.
     {"mali ff9a0000.gpu: Unhandled Page fault in AS1 at VA 0x0000000012345000",
      "mali ff9a0000.gpu: error detected from slot 1, job status 0x00000004 (TERMINATED)",
      "mali ff9a0000.gpu: t6xx: GPU fault 0x04 from job slot 1"}},
    {"kbase timeout limit=5000; kbase fault 0x42",
     {hard_stop, "mali ffa30000.gpu: t6xx: GPU fault 0x42 from job slot 1"}},
    {"kbase fault",
     {"mali ff9a0000.gpu: Bus error in AS1 at 0x0000000012345000",
      "mali ff9a0000.gpu: error detected from slot 1, job status 0x00000004 (TERMINATED)"}},
    {"kbase fault",
     {"mali fde60000.gpu: GPU bus fault in AS2 at PA 00000000a1b2c3d4",
      "mali fde60000.gpu: error detected from slot 1, job status 0x00000004 (TERMINATED)"}},
    {"kbase fault GPU_SHAREABILITY_FAULT",
     {"mali fb000000.gpu: GPU Fault 0x00000088 (GPU_SHAREABILITY_FAULT) in AS1 at 0x0000000012345000"}},
    {"kbase timeout cycles=2621440000 pid=2210",
     {"mali fb000000.gpu: [123456] Iterator PROGRESS_TIMER timeout notification received for group 0 of ctx 2210_3 on "
      "slot 1",
      "mali fb000000.gpu: Notify the event notification thread, forward progress timeout (2621440000 cycles)"}},
    {"kbase timeout of request pid=2210 reset",
     {"mali fb000000.gpu: [123456] Group 0 of context 2210_3 on slot 1 failed to suspend (timeout 4500 ms)",
      "mali fb000000.gpu: [123456] Group 1 of context 900_1 on slot 2 failed to suspend (timeout 4500 ms)",
      "mali fb000000.gpu: Preparing to soft-reset GPU"}},
    {"kbase timeout of request",
     {"mali ffa30000.gpu: Issueing GPU soft-reset because jobs failed to be killed (within 1000 ms) as part of"}},
    {"panthor timeout of request", {"panthor fb000000.gpu: [drm] *ERROR* CSG 0 update request timedout"}},
    {"panfrost timeout reset",
     {"panfrost ff9a0000.gpu: gpu sched timeout, js=1, config=0x7301, status=0x8, head=0x3c0, tail=0x3c0"}},
    {"panfrost fault DATA_INVALID_FAULT",
     {"panfrost ff9a0000.gpu: js fault, js=1, status=DATA_INVALID_FAULT, head=0x1, tail=0x1"}},
    {"panfrost fault", {"panfrost ff9a0000.gpu: Unhandled Page fault in AS0 at VA 0x0000000000000000"}},
    {"panfrost fault JOB_BUS_FAULT reset",
     {"panfrost ff9a0000.gpu: Unhandled Page fault in AS0 at VA 0x0000000012345000",
      "panfrost ff9a0000.gpu: js fault, js=0, status=JOB_BUS_FAULT, head=0x1, tail=0x1",
      "panfrost ff9a0000.gpu: gpu sched timeout, js=0, config=0x3300, status=0x8, head=0x1, tail=0x1"}},
    {"panfrost fault Unknown", {"panfrost ff9a0000.gpu: js fault, js=1, status=Unknown exception type, head=0x1"}},
    {"panfrost fault TERMINATED",  // Its watchdog never hard-stops a job.
     {"panfrost ff9a0000.gpu: js fault, js=1, status=TERMINATED, head=0x1, tail=0x1"}},
    {"panthor fault Unknown", {"panthor fb000000.gpu: [drm] GPU Fault 0x000000ff (Unknown exception type) at 0x0"}},
    {"panthor fault Unknown",
     {"panthor fb000000.gpu: [drm] CSG slot 0 CS slot: 0\nCS_FATAL.EXCEPTION_TYPE: 0x7e (Unknown exception type)"}},
    {"panthor fault Unknown",
     {"panthor fb000000.gpu: [drm] CSG slot 0 CS slot: 0\nCS_FAULT.EXCEPTION_TYPE: 0x7e (Unknown exception type)"}},
    {"panthor timeout by labwc pid=12725", {"panthor fb000000.gpu: [drm] job timeout: pid=12725, comm=labwc, seqno=2"}},
    {"panthor timeout", {"panthor fb000000.gpu: [drm] job timeout", "usb 1-1: new device"}},
    {"panthor fault INSTR_INVALID_PC",
     {"panthor fb000000.gpu: [drm] CSG slot 0 CS slot: 0\nCS_FATAL.EXCEPTION_TYPE: 0x50 (INSTR_INVALID_PC)"}},
    {"amdgpu timeout gfx_0.0.0 by Web Content pid=901 reset",
     {"[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=7, emitted seq=9",
      "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* Process information: process Web Content pid 901 thread x:cs0 pid "
      "902",
      "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!"}},
    {"amdgpu timeout comp_1.1.0", {"amdgpu 0000:03:00.0: ring comp_1.1.0 timeout, but soft recovered"}},
    {"amdgpu timeout gfx",
     {"[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout, last signaled seq=7, last emitted seq=9"}},
    {"amdgpu fault gfx reset",
     {"[drm:gfx_v9_0_priv_reg_irq [amdgpu]] *ERROR* Illegal register access in command stream",
      "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx timeout, signaled seq=7, emitted seq=9",
      "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* Process information: process  pid 0 thread  pid 0",
      "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!"}},
    {"amdgpu fault comp_1.1.0",
     {"[drm:gfx_v11_0_bad_op_irq [amdgpu]] *ERROR* Illegal opcode in command stream",
      "amdgpu 0000:03:00.0: ring comp_1.1.0 timeout, but soft recovered"}},
    {"amdgpu timeout gfx_0.0.0 by blender pid=70 reset",  // Here the time-out came first.
     {"amdgpu 0000:03:00.0: ring gfx_0.0.0 timeout, signaled seq=7, emitted seq=9",
      "amdgpu 0000:03:00.0:  Process blender pid 70 thread blender:cs0 pid 71",
      "[drm:gfx_v11_0_bad_op_irq [amdgpu]] *ERROR* Illegal opcode in command stream",
      "amdgpu 0000:03:00.0: Starting gfx_0.0.0 ring reset"}},
    {"radeon fault", {"[drm:cik_irq_process [radeon]] *ERROR* Illegal instruction in command stream"}},
    {"amdgpu fault by radeontop pid=20579",
     {"amdgpu 0000:06:00.0: amdgpu: [gfxhub0] no-retry page fault (src_id:0 ring:56 vmid:6 pasid:32784, for process "
      "radeontop pid 20579 thread t pid 20606)",
      "amdgpu 0000:06:00.0: amdgpu: [gfxhub0] no-retry page fault (src_id:0 ring:56 vmid:6 pasid:32784)"}},
    {"amdgpu timeout of request", {"amdgpu 0000:03:00.0: amdgpu: qcm fence wait loop timeout expired"}},
    {"amdgpu timeout of request", {"cp queue preemption time out"}},
    {"amdgpu timeout of request", {"amdgpu: HIQ MQD's queue_doorbell_id0 is not 0, Queue preemption time out"}},
    {"amdgpu timeout of request",
     {"amdgpu 0000:03:00.0: amdgpu: Queue preemption failed for queue with doorbell_id: 80004000"}},
    {"amdgpu timeout of request reset",
     {"amdgpu 0000:03:00.0: amdgpu: MES failed to respond to msg=REMOVE_QUEUE",
      "amdgpu 0000:03:00.0: amdgpu: failed to remove hardware queue from MES, doorbell=0x1002",
      "amdgpu 0000:03:00.0: amdgpu: GPU reset begin!"}},
    {"amdgpu fault",  // A queue that has faulted cannot yield.
     {"amdgpu 0000:03:00.0: amdgpu: [gfxhub] page fault (src_id:0 ring:24 vmid:8 pasid:32770)",
      "amdgpu 0000:03:00.0: amdgpu: qcm fence wait loop timeout expired"}},
    {"radeon timeout stall=11272",
     {"radeon 0000:01:00.0: ring 0 stalled for more than 10772msec",
      "radeon 0000:01:00.0: GPU lockup (current fence id 0x0000000000000590 last fence id 0x0000000000000593 on ring "
      "0)",
      "radeon 0000:01:00.0: ring 0 stalled for more than 11272msec"}},
    {"radeon fault", {"radeon 0000:01:00.0: GPU fault detected: 146 0x0c04480c"}},
    {"nvidia timeout limit=7000 by llama-server pid=709378",
     {"NVRM: krcWatchdog_IMPL: RC watchdog: GPU is probably locked!  Notify Timeout Seconds: 7",
      "NVRM: Xid (PCI:0000:01:00): 8, pid=709378, name=llama-server, channel 0x00000027"}},
    {"nvidia fault; nvidia timeout",
     {"NVRM: Xid (PCI:0000:01:00): 13, Graphics Exception", "NVRM: Xid (PCI:0000:01:00): 13, Graphics Exception",
      "NVRM: Xid (PCI:0000:01:00): 43, Ch 00000010", "NVRM: Xid (PCI:0000:01:00): 109, CTX SWITCH TIMEOUT"}},
    {"nvidia fault 81", {"NVRM: Xid (PCI:0000:01:00): 81, pid='<unknown>', name=<unknown>, VGA subsystem error"}},
    {"i915 timeout by repro pid=7742", {"i915 0000:00:02.0: [drm] GPU HANG: ecode 12:10:85defffa, in repro [7742]"}},
    {"",
     {"mali ffa30000.gpu: Probed as mali0", "RKNPU: job timeout, flags: 0x0", "xhci_hcd: ring 3 timeout, giving up",
      "panthor fb000000.gpu: [drm] Firmware git sha: 814b47b", "mmc0: job timeout", "nvme0: I/O 3 QID 0 timeout, reset",
      "mali ffa30000.gpu: t6xx: GPU fault 0x4002 from job slot 1"}},
};

TEST(KernelLog, ReadsEachDriverInEachFormWhateverEndsTheLines) {
  const char* const forms[] = {"[ 6247.8371{:02}] ",
                               "<3>[16247.8371{:02}] ",
                               "[Mon Jan  1 12:00:00 2024] ",
                               "[Mo 1. Okt 12:00:00 2024] ",
                               "Mar 09 12:00:00 panthor kernel: ",
                               "2024-03-09T12:00:00+0100 tinker kernel: ",
                               "Mar  9 12:00:00 tinker kernel: [  47.8371{:02}] ",
                               "\x1B[32m[    6.8371{:02}] \x1B[0m\x1B[31m"};
  for (const auto& [expected, messages] : log_samples) {
    for (const char* form : forms) {
      for (const char* line_end : {"\n", "\r\n", "\r", " ", ""}) {
        std::string log = "\xEF\xBB\xBF";
        int count = 0;
        for (const std::string& message : messages)
          log += fmt::format(fmt::runtime(form), ++count) + message + line_end;
        EXPECT_EQ(digest_of(log), expected) << log;
      }
    }
    std::string bare;
    for (const std::string& message : messages) bare += message + '\n';
    EXPECT_EQ(digest_of(bare), expected) << bare;
  }
}

TEST(KernelLog, GivesTheSameResultInPiecesOfAnySize) {
  std::string log;
  std::string expected;
  int second = 0;
  for (const LogSample& sample : log_samples) {
    second += 100;
    for (const std::string& message : sample.messages) log += fmt::format("[{:5}.000000] {}", second, message);
    if (*sample.expected != '\0') expected += (expected.empty() ? "" : "; ") + std::string(sample.expected);
  }
  for (const std::size_t piece : {1U, 7U, 511U, 512U, 100'000U}) EXPECT_EQ(digest_of(log, piece), expected) << piece;
}

TEST(KernelLog, ReadsWhatWasWrappedOrPaddedOnItsWay) {
  EXPECT_EQ(digest_of("mali x.gpu: JS: Job Hard-Stopped (took\r\n  more than 50\xC2\xA0ticks at 100\nms/tick)"),
            "kbase timeout limit=5000");
  EXPECT_EQ(digest_of(std::string(5000, '\0') + lower_case(hard_stop)), "kbase timeout limit=5000");
}

TEST(KernelLog, InventsNoLimitForAMessageThatIsCutShortOrAbsurd) {
  EXPECT_EQ(digest_of(hard_stop.substr(0, hard_stop.size() - 10)), "kbase timeout");
  EXPECT_EQ(digest_of("JS: Job Hard-Stopped (took more than 99999999999999999999 ticks at 1 ms/tick)"),
            "kbase timeout");
}

TEST(KernelLog, TellsIncidentsApartByTheirTimes) {
  const std::string fault = "amdgpu: [gfxhub] page fault (src_id:0 ring:24 vmid:3 pasid:1)\n";
  const std::string timeout = "amdgpu: ring gfx timeout, signaled seq=1\n";
  const auto incidents = decoded("boot\n[1.0] " + fault + "[1.1] " + fault + "[50.0] " + fault + "[60.5] " + timeout +
                                 "[90.0] " + timeout + "[900.0] amdgpu: GPU reset begin!\n");
  ASSERT_EQ(incidents.size(), 4U);
  EXPECT_EQ(incidents[1].line, 4U);
  EXPECT_EQ(incidents[1].time, "50.0");
  EXPECT_TRUE(incidents[2].follows_fault);
  EXPECT_FALSE(incidents[3].follows_fault);
  EXPECT_FALSE(incidents[3].was_reset);
}

TEST(KernelLog, TheLaterLinesOfAMessageHaveItsTime) {
  const std::string page_fault = "[1.0] panthor 1.gpu: Unhandled Page fault in AS1 at VA 0x0\n";
  const std::string fatal = "panthor 1.gpu: CSG slot 0 CS slot: 0\nCS_FATAL.EXCEPTION_TYPE: 0x48 (CS_BUS_FAULT)\n";
  EXPECT_EQ(digest_of(page_fault + "[1.1] " + fatal), "panthor fault CS_BUS_FAULT");
  EXPECT_EQ(digest_of(page_fault + "[900.0] " + fatal), "panthor fault; panthor fault CS_BUS_FAULT");
}

TEST(KernelLog, AFaultForcesOnlyOneTimeoutAndOnlyAtOnce) {
  const std::string fault = "panfrost 1.gpu: js fault, js=1, status=JOB_BUS_FAULT, head=0x1\n";
  const std::string timeout = "panfrost 1.gpu: gpu sched timeout, js=1, config=0x3300\n";
  EXPECT_EQ(digest_of("[1.0] " + fault + "[1.5] " + timeout), "panfrost fault JOB_BUS_FAULT; panfrost timeout reset");
  EXPECT_EQ(digest_of(fault + timeout + timeout), "panfrost fault JOB_BUS_FAULT reset; panfrost timeout reset");
}

TEST(KernelLog, ReportsIncidentsBeforeTheLogEnds) {
  int reported = 0;
  LogDecoder decoder([&](const Incident&) { ++reported; });
  for (int i = 0; i < 1000; ++i) decoder.feed(hard_stop);
  EXPECT_GT(reported, 990);
  decoder.finish();
  EXPECT_EQ(reported, 1000);
}

TEST(KernelLog, FindsAnIncidentAfterAnyScrapsOfOthers) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string log;
    for (int scrap = 0; scrap < 20; ++scrap) {
      const std::string& message = log_samples[random() % std::size(log_samples)].messages[0];
      const std::size_t start = random() % std::min<std::size_t>(30, message.size());
      log += message.substr(start, random() % 90) + static_cast<char>(random());
    }
    log += "\n[1.0] v3d 1.v3d: Resetting GPU for hang.\n[9999.0] " + hard_stop;
    const auto incidents = decoded(log);
    ASSERT_FALSE(incidents.empty()) << log;
    EXPECT_EQ(incidents.back().limit, Duration(5000)) << log;
  }
}

}  // namespace
}  // namespace clslice
