#include "cli/doctor/incidents.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/doctor/checkup.hpp"
#include "core/text.hpp"

namespace clslice::cli {
namespace {

struct DriverLore {
  std::string_view driver;
  const char* title;
  const char* usual_limit;
  const char* on_timeouts;
};

constexpr DriverLore driver_lore[] = {
    {"kbase", "Arm's Mali driver (kbase)", "usually 5 s, or 2.6 s at 1 GHz on a Mali-G610",
     "A higher limit would only make the freeze longer. "},
    {"panfrost", "the Panfrost driver", "fixed at 500 ms", ""},
    {"panthor", "the Panthor driver", "fixed at 5 s a job, and 2.6 s at 1 GHz with no progress", ""},
    {"amdgpu", "the amdgpu driver", "set by amdgpu.lockup_timeout, by default 2 s in recent kernels and else 10 s",
     "A long kernel can make the desktop's gfx ring time out, so the log may name the desktop and not the culprit. "},
    {"radeon", "the radeon driver", "set by radeon.lockup_timeout, by default 10 s", ""},
    {"nvidia", "NVIDIA's driver", "usually 7 s", "The watchdog applies to a GPU that drives a display. "},
    {"i915", "the i915 driver", "usually 640 ms to yield, once asked", ""},
    {"msm", "the msm driver", "checked every 500 ms", ""},
    {"v3d", "the v3d driver", "fixed at 500 ms with no progress", ""},
};

DriverLore lore_of(const Incident& incident) {
  for (const DriverLore& lore : driver_lore) {
    if (lore.driver == incident.driver) return lore;
  }
  return {"", "the driver", "not known", ""};
}

bool is_timeout(const Incident& incident) { return incident.kind == Incident::Kind::timeout; }

std::string limit_sentence(const Incident& incident) {
  if (incident.limit) return fmt::format(" The limit is {}.", to_text(*incident.limit));
  if (incident.limit_cycles) return fmt::format(" The limit is {} GPU cycles.", *incident.limit_cycles);
  if (incident.is_of_request) return " The driver gave up waiting. A GPU or firmware that has hung looks the same.";
  const std::string stall = incident.stall ? fmt::format(" It was stuck for {}.", to_text(*incident.stall)) : "";
  return fmt::format("{} The log does not give the limit, which is {}.", stall, lore_of(incident).usual_limit);
}

std::string what_happened(const Incident& incident) {
  std::string text = fmt::format("{} in {}: {}", is_timeout(incident) ? "A time-out" : "A fault",
                                 lore_of(incident).title, incident.cause);
  text += incident.detail.empty() ? "." : fmt::format(" ({}).", incident.detail);
  if (is_timeout(incident)) text += limit_sentence(incident);
  if (!incident.process.empty()) text += fmt::format(" The process was {}.", incident.process);
  if (incident.pid) text += fmt::format(" Its pid was {}.", *incident.pid);
  return incident.was_reset ? text + " The GPU was reset." : text;
}

std::string what_to_do(const Incident& incident) {
  if (!is_timeout(incident)) {
    return "Slicing cannot cure a fault. The usual cause is a kernel that reads or writes outside its buffers, which "
           "Oclgrind can find. If correct programs fault too, suspect the driver's version, the power supply or heat.";
  }
  if (incident.follows_fault) {
    return "This time-out came just after a fault, which probably left the GPU stuck. Cure the fault first.";
  }
  const auto is_ring = [&](const char* name) { return starts_with(incident.detail, name); };
  if (incident.driver == "amdgpu" && !incident.detail.empty() && !is_ring("gfx") && !is_ring("comp")) {
    return "This ring runs copies or video, not kernels, so slicing is unlikely to help. Try a newer kernel and "
           "firmware.";
  }
  return fmt::format(
      "The work that was cut short is incomplete, even if its program reported no error. {}If it came from an OpenCL "
      "program, run that program in slices. If clslice warns that one work-group is too long, follow the remedy in "
      "that warning.\nclslice run -- PROGRAM",
      lore_of(incident).on_timeouts);
}

}  // namespace

Json incident_as_json(const Incident& incident) {
  Json json{{"driver", incident.driver}, {"kind", is_timeout(incident) ? "timeout" : "fault"}};
  const auto whole_milliseconds = [](Duration time) {
    return static_cast<std::uint64_t>(std::min(time.count(), 1e18));
  };
  if (incident.limit) json["limit_ms"] = whole_milliseconds(*incident.limit);
  if (incident.limit_cycles) json["limit_cycles"] = *incident.limit_cycles;
  if (incident.stall) json["stalled_ms"] = whole_milliseconds(*incident.stall);
  json["line"] = incident.line;
  if (!incident.time.empty()) json["time"] = incident.time;
  if (!incident.detail.empty()) json["detail"] = incident.detail;
  if (!incident.process.empty()) json["process"] = incident.process;
  if (incident.pid) json["pid"] = *incident.pid;
  json["reset"] = incident.was_reset;
  json["explanation"] = what_happened(incident);
  json["remedy"] = what_to_do(incident);
  return json;
}

std::string IncidentExplainer::explain(const Incident& incident) {
  ++(is_timeout(incident) ? timeouts_ : faults_);
  const std::string when = incident.time.empty() ? "" : '[' + incident.time + "] ";
  const std::string text = paragraph(fmt::format("Line {}", incident.line), when + what_happened(incident));
  const auto [advice, is_new] = advice_given_.insert(what_to_do(incident));
  return is_new ? text + paragraph("What to do", *advice) : text;
}

std::string IncidentExplainer::summary() const {
  if (timeouts_ + faults_ != 0)
    return paragraph("In all", fmt::format("time-outs: {}, faults: {}", timeouts_, faults_));
  return paragraph("None",
                   "A desktop can stall with nothing in the log, and clslice run helps then too. For a freeze that "
                   "ended in a reboot:\njournalctl -k -b -1 | clslice doctor --log -");
}

}  // namespace clslice::cli
