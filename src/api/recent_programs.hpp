#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "intake/program_record.hpp"
#include "program/unit_text.hpp"

namespace clslice {

/// build() adds this to the options of a program that includes files, with their fingerprint. The driver then keeps it
/// for exactly as long as that build lasts.
inline constexpr std::string_view fingerprint_option = " -DCLSLICE_FILES=x";

/// The records of the programs whose kernels were most recently submitted through the API. Thread-safe.
///
/// The API sees neither a program's builds nor its release. So it asks the driver how the program was built, and
/// retains the program, and with it its context, until newer ones replace it or the dispatcher is destroyed.
class RecentPrograms {
 public:
  // For each device.
  static constexpr std::size_t most_programs = 64;
  static constexpr std::size_t most_contexts = 4;

  /// Throws Error.
  std::shared_ptr<Kernel> kernel(Device& device, cl_kernel sample);

 private:
  struct Entry {
    ProgramHandle program;  // Keeps the handle from being reused for another program.
    cl_context context;
    std::string options;
    std::optional<FileSnapshot> files;  // Set if a build that read other files would leave no other trace.
    std::unique_ptr<ProgramRecord> record;
  };

  static Entry describe(Device& device, cl_program program, std::string options);
  static std::list<Entry> take_oldest(std::list<Entry>& entries);

  std::mutex mutex_;
  std::map<cl_device_id, std::list<Entry>> entries_;  // Most recently used first.
};

}  // namespace clslice
