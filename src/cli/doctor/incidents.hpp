// GPU incidents in plain words.
#pragma once

#include <set>
#include <string>

#include "cli/output.hpp"
#include "platform/kernel_log.hpp"

namespace clslice::cli {

Json incident_as_json(const Incident& incident);

/// Gives each piece of advice once, however often its incident recurs.
class IncidentExplainer {
 public:
  std::string explain(const Incident& incident);
  std::string summary() const;

 private:
  std::set<std::string> advice_given_;
  std::uint64_t timeouts_ = 0;
  std::uint64_t faults_ = 0;
};

}  // namespace clslice::cli
