#include "api/recent_programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "driver/query.hpp"
#include "platform/files.hpp"
#include "platform/process_start.hpp"

namespace clslice {
namespace {

std::string il_of(cl_program program) {
  try {
    const std::vector<char> il = query_list<char>(driver().clGetProgramInfo, program, CL_PROGRAM_IL);
    return {il.begin(), il.end()};
  } catch (const Error&) {
    return {};  // A driver from before OpenCL 2.1 does not know the query.
  }
}

/// The working folder when the library was loaded. It is never destroyed, since a program may submit while it exits.
const std::string& first_working_folder = *new std::string(working_folder());

/// Why a build that clslice did not see may have read different text than `files`, or null.
const char* doubt_about(const FileSnapshot& files) {
  if (!files.is_untouched_since(process_start())) return "were written while this process ran, perhaps after the build";
  // Drivers search the working folder even with an absolute -I.
  const auto is_relative = [](const std::filesystem::path& path) { return path.is_relative(); };
  if (std::any_of(files.paths.begin(), files.paths.end(), is_relative) && working_folder() != first_working_folder)
    return "may depend on the working folder, which has changed since the process started";
  return nullptr;
}

}  // namespace

std::shared_ptr<Kernel> RecentPrograms::kernel(Device& device, cl_kernel sample) {
  cl_device_id id = device.setup.info.id;
  auto* const program = query<cl_program>(driver().clGetKernelInfo, sample, CL_KERNEL_PROGRAM);
  std::string options = query_text(driver().clGetProgramBuildInfo, program, id, CL_PROGRAM_BUILD_OPTIONS);

  std::list<Entry> dropped;  // Released after the lock is gone.
  const std::lock_guard lock(mutex_);
  std::list<Entry>& entries = entries_[id];
  const auto entry =
      std::find_if(entries.begin(), entries.end(), [&](const Entry& one) { return one.program.get() == program; });
  // The program may have been built again since, with other options or other files.
  const bool is_current = entry != entries.end() && entry->options == options &&
                          (!entry->files || entry->files->is_untouched_since(process_start()));
  if (is_current) {
    entries.splice(entries.begin(), entries, entry);
  } else {
    if (entry != entries.end()) dropped.splice(dropped.end(), entries, entry);
    entries.push_front(describe(device, program, std::move(options)));
    dropped.splice(dropped.end(), take_oldest(entries));
  }
  return entries.front().record->kernel(device, sample);
}

RecentPrograms::Entry RecentPrograms::describe(Device& device, cl_program program, std::string options) {
  Origin origin;
  std::optional<FileSnapshot> files;
  std::string source = query_text(driver().clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  if (source.empty()) {
    if (device.setup.info.version >= 21) origin.il = il_of(program);
    origin.obstacle =
        "its program was linked or loaded from a binary, so there is no source to build a twin from. Build it from "
        "source with clBuildProgram, or name the kernel in the offset_safe option if it qualifies";
  } else {
    origin.recipe = Recipe{{{std::move(source), options, {}}}, std::nullopt};
    if (const std::size_t at = options.rfind(fingerprint_option); at != std::string::npos) {
      origin.fingerprint = split(options.substr(at + fingerprint_option.size() - 1), " ").at(0).substr(1);
    } else if (const char* doubt = doubt_about(files.emplace(*origin.recipe, device.setup.info.platform_name))) {
      files.reset();
      origin.obstacle =
          fmt::format("its included files {}. Build it with clslice::build, which records their contents", doubt);
    } else {
      origin.fingerprint = files->fingerprint;
      origin.build_start = process_start();
    }
  }

  Entry entry{ProgramHandle::retain(program), query<cl_context>(driver().clGetProgramInfo, program, CL_PROGRAM_CONTEXT),
              std::move(options), std::move(files), std::make_unique<ProgramRecord>(program)};
  entry.record->set_origin(device.setup.info.id, std::move(origin));
  return entry;
}

std::list<RecentPrograms::Entry> RecentPrograms::take_oldest(std::list<Entry>& entries) {
  std::list<Entry> oldest;
  std::set<cl_context> contexts;
  std::size_t programs = 0;
  for (auto next = entries.begin(); next != entries.end();) {
    const auto entry = next++;
    if (contexts.size() < most_contexts) contexts.insert(entry->context);
    if (contexts.count(entry->context) == 0 || ++programs > most_programs) oldest.splice(oldest.end(), entries, entry);
  }
  return oldest;
}

}  // namespace clslice
