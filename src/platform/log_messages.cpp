#include "platform/log_messages.hpp"

namespace clslice {

const std::vector<LogMessage>& log_messages() {
  using M = LogMessage;
  constexpr const char* bad_address = "a job used an address that is not mapped";
  constexpr const char* bus_error = "the memory bus refused an access";
  constexpr const char* bad_command = "the GPU was sent a command that it refused";
  constexpr const char* job_error = "a job ended with an error";
  constexpr const char* no_progress = "a job made no progress until the progress timer ran out";
  constexpr const char* stopped = "a job was hard-stopped, by the watchdog or because its program was killed";
  constexpr const char* too_long = "a job ran past the time limit";
  constexpr const char* ring_stuck = "a ring's job ran past the time limit";
  constexpr const char* no_yield = "a compute queue would not yield";
  constexpr const char* hang = "the hang check found the GPU stuck";

  static const std::vector<LogMessage> messages = {
      // dmesg; journalctl -o short-iso; dmesg -T, journalctl and syslog; and those in any other language.
      {M::stamp, "", "[{uptime}.{fraction}]"},
      {M::stamp, "", "[ {uptime}.{fraction}]"},
      {M::stamp, "", "20{year}-{month}-{day}t{clock}"},
      {M::stamp, "", "jan {day} {clock}"},
      {M::stamp, "", "feb {day} {clock}"},
      {M::stamp, "", "mar {day} {clock}"},
      {M::stamp, "", "apr {day} {clock}"},
      {M::stamp, "", "may {day} {clock}"},
      {M::stamp, "", "jun {day} {clock}"},
      {M::stamp, "", "jul {day} {clock}"},
      {M::stamp, "", "aug {day} {clock}"},
      {M::stamp, "", "sep {day} {clock}"},
      {M::stamp, "", "oct {day} {clock}"},
      {M::stamp, "", "nov {day} {clock}"},
      {M::stamp, "", "dec {day} {clock}"},
      {M::stamp, "", " {clock}"},

      // Terminal colours.
      {M::filler, "", "\x1B[m"},
      {M::filler, "", "\x1B[{n}m"},
      {M::filler, "", "\x1B[{n};{n}m"},
      {M::filler, "", "\x1B[{n};{n};{n}m"},

      {M::prefix, "", "kernel:"},  // What came before was the host's name.
      {M::prefix, "kbase", "mali "},
      {M::prefix, "panfrost", "panfrost"},
      {M::prefix, "panthor", "panthor"},
      {M::prefix, "amdgpu", "amdgpu"},
      {M::prefix, "radeon", "radeon"},
      {M::prefix, "nvidia", "nvrm:"},
      {M::prefix, "i915", "i915"},
      {M::prefix, "v3d", "v3d"},

      {M::timeout, "kbase", "job hard-stopped (took more than {ticks} ticks at {ms} ms/tick)", too_long},
      {M::timeout, "kbase", "job hard-stopped", too_long},
      {M::timeout, "kbase", "job has been on the gpu for too long", "a job outlasted even its hard stop", 0, 1},
      {M::timeout, "kbase", "soft-reset because jobs failed to be killed",
       "a program exited while its job would not stop", M::request, 2},
      {M::timeout, "kbase", "iterator progress_timer timeout notification received for group {n} of ctx {pid}_",
       no_progress},
      {M::timeout, "kbase", "forward progress timeout ({cycles} cycles)", no_progress, 0, 3},
      {M::timeout, "kbase", "group {n} of context {pid}_{n} on slot {n} failed to suspend", "a job would not yield",
       M::echo | M::request},
      {M::timeout, "kbase", "error detected from slot {n}, job status 0x00000004", stopped, M::echo},
      {M::timeout, "kbase", "t6xx: gpu fault 0x04 from", stopped, M::echo},
      {M::timeout, "kbase", "t6xx: gpu fault 0x4001 from", too_long, M::echo},
      {M::aftermath, "kbase", "error detected from slot {n}, job status 0x00004002"},
      {M::aftermath, "kbase", "t6xx: gpu fault 0x4002 from"},
      {M::fault, "kbase", "error detected from slot {n}, job status {word} ({detail})", job_error, 0, 1},
      {M::fault, "kbase", "t6xx: gpu fault {detail} from", job_error, 0, 2},
      {M::fault, "kbase panfrost panthor", "unhandled page fault in as{n}", bad_address, M::generic},
      {M::fault, "kbase panfrost panthor", "gpu fault 0x{word} ({detail}", "the GPU as a whole faulted", M::generic},
      {M::fault, "kbase", "gpu bus fault in as{n}", bus_error},
      {M::fault, "kbase", "bus error in as{n}", bus_error, M::generic},
      {M::aftermath, "kbase", "preparing to soft-reset gpu"},
      {M::aftermath, "kbase", "resetting gpu (allowing"},

      // The driver's prefix is a line or two above these.
      {M::fault, "kbase panthor", "cs_fatal.exception_type: {word} ({detail}", job_error, 0, 1},
      {M::fault, "kbase panthor", "cs_fault.exception_type: {word} ({detail}", job_error, 0, 2},

      {M::timeout, "panfrost", "gpu sched timeout, js=", too_long, M::resets},
      {M::fault, "panfrost", "js fault, js={n}, status={detail}", job_error, M::forcing, 1},
      {M::aftermath, "panfrost", "soft-stop failed", "", M::generic},

      {M::timeout, "panthor", "job timeout: pid={pid}, comm={process},", too_long},
      {M::timeout, "panthor", "job timeout", too_long, M::generic},
      {M::timeout, "panthor", "csg slot {n} progress timeout", no_progress},
      {M::timeout, "panthor", "csg_progress_timer_event: pid={pid}, comm={process}", no_progress, 0, 1},
      {M::timeout, "panthor", "csg {n} update request timedout", "a request to start or suspend a job got no answer",
       M::echo | M::request},

      {M::timeout, "amdgpu", "ring {detail} timeout, signaled", ring_stuck},
      {M::timeout, "amdgpu", "ring {detail} timeout, but soft recovered", ring_stuck},
      {M::timeout, "amdgpu", "ring {detail} timeout", ring_stuck, M::generic},
      {M::timeout, "amdgpu", "qcm fence wait loop timeout expired", no_yield, M::echo | M::request},
      {M::timeout, "amdgpu", "queue preemption time out", no_yield, M::echo | M::request},
      {M::timeout, "amdgpu", "queue preemption failed for queue", no_yield, M::echo | M::request},
      {M::timeout, "amdgpu", "failed to remove hardware queue from mes", no_yield, M::echo | M::request},
      {M::fault, "amdgpu", "page fault (src_id:", bad_address, M::burst},
      {M::fault, "amdgpu radeon", "gpu fault detected:", bad_address, M::generic | M::burst},
      {M::fault, "amdgpu radeon", "illegal register access in command stream", bad_command, M::echo | M::forcing},
      {M::fault, "amdgpu radeon", "illegal {word} in command stream", bad_command, M::echo | M::forcing},
      {M::detail, "amdgpu", "process information: process pid {n} thread"},  // The job had no process.
      {M::detail, "amdgpu", "process information: process {process} pid {pid} thread"},
      {M::detail, "amdgpu", "process {process} pid {pid} thread", "", M::generic},
      {M::aftermath, "amdgpu", "starting {word} ring reset"},
      {M::aftermath, "amdgpu", "gpu reset begin!"},

      {M::timeout, "radeon", "ring {n} stalled for more than {stall}msec", ring_stuck, M::burst},
      {M::timeout, "radeon", "gpu lockup cp stall for more than {stall}msec", ring_stuck, M::burst},
      {M::timeout, "radeon", "gpu lockup (current fence id", ring_stuck, M::echo},
      {M::aftermath, "radeon", "gpu softreset", "", M::generic},
      {M::aftermath, "radeon amdgpu", "gpu reset succeeded", "", M::generic},

      {M::timeout, "nvidia", "rc watchdog: gpu is probably locked! notify timeout seconds: {seconds}", too_long, 0, 1},
      {M::timeout, "nvidia", "rc watchdog: gpu is probably locked!", too_long, 0, 1},
      {M::timeout, "nvidia", "xid ({word}): 8,", "a job ran past the time limit (Xid 8)"},
      {M::timeout, "nvidia", "xid ({word}): 109,", "a job would not yield to another context (Xid 109)"},
      {M::fault, "nvidia", "xid ({word}): 13,", "a job raised an exception (Xid 13)", M::burst},
      {M::fault, "nvidia", "xid ({word}): 31,", "a job used an address that is not mapped (Xid 31)"},
      {M::fault, "nvidia", "xid ({word}): 43,", "a job was stopped after an error (Xid 43)", M::echo},
      {M::aftermath, "nvidia", "xid ({word}): 45,"},
      {M::fault, "nvidia", "xid ({word}): {detail},", "the driver reported an Xid error", M::burst},
      {M::detail, "nvidia", "pid={pid}, name={process},", "", M::generic},

      {M::timeout, "i915", "gpu hang: ecode {word}, in {process} [{pid}]", hang},
      {M::timeout, "i915", "gpu hang: ecode", hang},
      {M::timeout, "i915", "resetting {detail} for", hang, M::generic, 1},
      {M::timeout, "i915", "fence expiration time out", too_long, M::burst, 2},
      {M::timeout, "msm", "hangcheck detected gpu lockup", hang},
      {M::detail, "msm", "offending task: {process} ("},
      {M::timeout, "v3d", "resetting gpu for hang", hang, M::generic},
  };
  return messages;
}

}  // namespace clslice
