#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "arbiter/status_file.hpp"
#include "report/assessment.hpp"

namespace clslice {

/// The totals of any number of processes, by program, device and kernel name. docs/reference/run.md describes its JSON.
class Report {
 public:
  static constexpr int version = 1;
  static constexpr std::size_t most_kernels = 4096;  ///< The rest are added up in one more row.

  void add(const StatusCopy& status);

  /// There was a process whose status cannot be had.
  void note_missing_process() { is_complete_ = false; }

  bool has_kernels() const { return !kernels_.empty(); }
  std::set<std::string> kernel_names() const;

  Assessment assessment() const;

  std::string json() const;

  /// The verdict, and then a table in which the kernels that took longest come first.
  std::string summary() const;

  /// Adds this to the report in the file. Throws Error, and then leaves the file as it was,
  /// if it is neither empty nor a report.
  void merge_into(const std::string& file) const;

 private:
  struct Key {
    std::string program;
    std::string device;
    std::string kernel;

    bool operator<(const Key& other) const {
      return std::tie(program, device, kernel) < std::tie(other.program, other.device, other.kernel);
    }
  };
  using Row = std::pair<const Key, KernelTotals>;

  void add(const Key& key, const KernelTotals& totals);
  void add_json(const std::string& text);
  std::vector<const Row*> rows_by_time() const;
  std::string table() const;

  std::uint64_t processes_ = 0;
  Duration build_time_{};
  bool has_observed_ = false;  // Whether the launches of some process were only measured,
  bool has_sliced_ = false;    // and whether those of some process were not.
  bool is_complete_ = true;
  std::map<Key, KernelTotals> kernels_;
};

}  // namespace clslice
